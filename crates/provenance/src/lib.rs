//! When-provenance: from which stretches of a stream does a result derive?
//!
//! A fact is annotated with its time. Joining facts multiplies annotations, which gives the
//! [`Interval`] from the oldest to the newest, and alternatives add up. [`Why`] keeps each interval
//! once, and [`How`] counts its derivations. A [`RangeCounter`] says how many derivations a window holds,
//! and a [`ResultCounter`] how many results.
//!
//! ```
//! use topk_ids_provenance::{How, Interval, RangeCounter, Semiring};
//!
//! // A tram at 2 or 8, and a bus at 11.
//! let result = How::at(2).plus(&How::at(8)).times(&How::at(11));
//! assert_eq!(result.to_string(), "[2,11] [8,11]");
//! let counter = RangeCounter::new(result.terms());
//! assert_eq!(counter.within(Interval::new(6, 11)), 1);
//! ```
//!
//! After Labbe, Langhi, Bonifati and Tommasini, "Towards a Semiring for Continuous Query Provenance"
//! (AMW 2024).

mod annotation;
mod counter;
mod interval;
mod product;
mod results;
mod semiring;

pub use annotation::{Annotation, How, Why};
pub use counter::RangeCounter;
pub use interval::Interval;
pub use results::ResultCounter;
pub use semiring::Semiring;
