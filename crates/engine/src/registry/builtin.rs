//! The built-in components. Their names are spelled here and nowhere else.

use topk_ids_impute::{Dd, Donors, Last};
use topk_ids_index::{Scan, Sorted};
use topk_ids_model::ComponentError;
use topk_ids_synopsis::{Lazy, Recompute};

use super::{ImputerSetup, Registry};
use crate::oracle::Oracle;

const DD: &str = "dd";
const LAST: &str = "last";
pub(super) const DEFAULT_INDEX: &str = "sorted";
pub(super) const DEFAULT_SYNOPSIS: &str = "lazy";

pub(super) fn default_imputer(has_rules: bool) -> &'static str {
    if has_rules { DD } else { LAST }
}

pub(super) fn add_to(registry: Registry) -> Registry {
    registry
        .imputer(DD, "the values of the repository rows that satisfy the most rules", |setup, _| {
            donors(setup).map(Dd::new)
        })
        .imputer(LAST, "the key's last value, spread by the changes seen so far", |setup, _| {
            let repository = setup.repository().ok().map(AsRef::as_ref);
            Ok(Last::new(setup.ranked(), setup.max_instances(), repository))
        })
        .index("scan", "tests every repository row", |points, _| Ok(Scan::new(points)))
        .index(DEFAULT_INDEX, "rows sorted along the most selective determinant", |points, _| {
            Ok(Sorted::new(points))
        })
        .synopsis(DEFAULT_SYNOPSIS, "imputes and sweeps only the rows above a cut", |setup, _| {
            Ok(Lazy::new(setup.query()))
        })
        .synopsis("recompute", "starts from the whole window each time", |setup, _| {
            Ok(Recompute::new(setup.query()))
        })
        .synopsis(
            "oracle",
            "lists every possible world in exact fractions; small windows only",
            |setup, _| Ok(Oracle::new(setup.query())),
        )
}

fn donors(setup: &ImputerSetup<'_>) -> Result<Donors, ComponentError> {
    let rules = setup.rules()?;
    let repository = setup.repository()?.clone();
    Donors::new(repository, rules, setup.ranked(), setup.max_instances(), &|points| {
        setup.index(points)
    })
}
