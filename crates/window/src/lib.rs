//! Sliding windows: which rows are alive. A window knows nothing of what its rows hold.

mod count;

pub use count::CountWindow;
