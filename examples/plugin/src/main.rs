//! The whole `topk-ids` command line, with this crate's components selectable by name.

fn main() -> std::process::ExitCode {
    topk_ids_cli::main(topk_ids_plugin::registry())
}
