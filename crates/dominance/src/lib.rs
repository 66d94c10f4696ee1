//! Top-k dominating queries: which rows of a window dominate the most others?
//!
//! A row is a [`Cloud`](topk_ids_model::Cloud) of possible points, and its score is the expected number
//! of rows that it dominates. Each method is [`Dominating`]; [`Bitmap`] is the fastest.
//!
//! ```
//! use topk_ids_dominance::{Bitmap, Dominating};
//! use topk_ids_model::{Cloud, Interval};
//! use topk_ids_synopsis::{LiveRow, Slot};
//!
//! let mut window = Bitmap::new(1);
//! for (at, point) in [[1.0, 1.0], [3.0, 2.0], [2.0, 2.0], [0.0, 9.0]].into_iter().enumerate() {
//!     let row = LiveRow::new(Slot::new(at), at as u64 + 1, Interval::ALL, None);
//!     window.insert(&row, Cloud::certain(point));
//! }
//! let mut top = Vec::new();
//! window.top(&mut top);
//! assert_eq!((top[0].number, top[0].score.value()), (2, 2.0));
//! ```
//!
//! This crate serves `topk-ids` and promises no stable API of its own.

mod bitmap;
mod count;
mod dominating;
pub mod paper;
mod quadratic;
mod scan;

pub use bitmap::Bitmap;
pub use count::Count;
pub use dominating::{ByDominance, Dominating, Scored};
pub use quadratic::Quadratic;
pub use scan::Scan;
