//! Window synopses: each keeps what it needs of the live rows to say which are answers.

mod lazy;
mod live_rows;
mod recompute;
mod synopsis;

pub use lazy::Lazy;
pub use live_rows::{LiveRow, LiveRows, Slot};
pub use recompute::Recompute;
pub use synopsis::{Effect, Ranked, WindowSynopsis};
