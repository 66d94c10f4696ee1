//! The methods of the paper on continuous top-k dominating queries.
//!
//! [`Grid`] keeps every score current. [`Events`] keeps only the best ones, and gives each other row
//! an event at the earliest time that it could enter the answer. `docs/dominance-methods.md` says
//! where they depart from the paper, and why.

mod buckets;
mod cells;
mod events;
mod exclusion;
mod grid;
mod layout;
mod options;
mod pair;
mod queue;
mod sampling;
mod tracked;

pub use self::events::Events;
pub use self::grid::Grid;
pub use self::options::{AdaOptions, GridOptions, Hoeffding};

/// A row that is this far under k others is no answer. It covers both the tolerance of the tie rule
/// and the rounding of a sum of chances.
const MARGIN: f64 = 1e-3;
