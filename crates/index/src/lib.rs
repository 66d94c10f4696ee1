//! Indexes that find the repository rows near an incomplete row.
//!
//! An index holds immutable [`Points`] and knows nothing of rules.

mod index;
mod points;
mod scan;
mod sorted;

pub use index::{RepositoryIndex, Summary};
pub use points::Points;
pub use scan::Scan;
pub use sorted::Sorted;
