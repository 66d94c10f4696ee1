//! Pruners: proofs that a row can never be an answer (§5.3).
//!
//! A pruned row still competes. It can push other rows down for as long as it lives.
//!
//! This crate serves `topk-ids` and promises no stable API of its own.

mod mid;
mod multi;
mod pruner;
mod pruners;
mod top;

pub use mid::MidInstance;
pub use multi::MultiInstance;
pub use pruner::{Contender, Pruner, Rival};
pub use pruners::Pruners;
pub use top::TopInstance;
