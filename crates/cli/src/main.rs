//! The `topk-ids` command with the built-in components.

fn main() -> std::process::ExitCode {
    topk_ids_cli::main(topk_ids::Registry::new())
}
