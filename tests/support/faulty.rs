//! The command line with bad pruners, for the tests of how a sweep copes.

use topk_ids::component::{Contender, Pruner, Rival};
use topk_ids::{Query, Registry};

struct Verdict(fn() -> bool);

impl Pruner for Verdict {
    fn never_answers(&self, _: &Query, _: &Contender<'_>, _: &[Rival<'_>]) -> bool {
        self.0()
    }
}

fn main() -> std::process::ExitCode {
    let hang = || loop {
        std::thread::park();
    };
    topk_ids_cli::main(
        Registry::new()
            .pruner("wrong", "", |_| Ok(Verdict(|| true)))
            .pruner("panics", "", |_| Ok(Verdict(|| panic!("on purpose"))))
            .pruner("hangs", "", move |_| Ok(Verdict(hang))),
    )
}
