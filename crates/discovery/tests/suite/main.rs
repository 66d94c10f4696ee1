//! Discovery and checking, through the crate's public face.

mod awkward;
mod planted;
mod twin;

use topk_ids_discovery::{Discovery, Found};
use topk_ids_model::Repository;

/// The rules for every column, with the default limits.
fn discover(repository: &Repository) -> Vec<Found> {
    Discovery::default().run(repository, &Vec::from_iter(0..repository.width()))
}

fn determinants(found: &Found) -> Vec<usize> {
    found.rule.determinants.iter().map(|term| term.0).collect()
}
