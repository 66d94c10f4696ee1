//! Pruners: proofs that a row can never be an answer (§5.3).
//!
//! A pruned row still competes. It can push other rows down for as long as it lives.

mod pruner;
mod pruners;

pub use pruner::{Contender, Pruner, Rival};
pub use pruners::Pruners;
