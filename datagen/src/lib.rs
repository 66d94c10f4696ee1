//! The synthetic data of the Topk-iDS paper (§7.1.3, §7.1.4 and Table 6).
//!
//! 5,000 *seed points* follow a uniform, correlated or anti-correlated law, and every row is a seed
//! point with a little jitter. The same recipe gives the same bits on every platform.
//!
//! ```
//! use topk_ids_datagen::{Correlation, Recipe};
//!
//! let mut recipe = Recipe::default();
//! recipe.correlation = Correlation::AntiCorrelated;
//! let generator = recipe.generator()?;
//! let row = generator.stream().next().unwrap();
//! assert_eq!(row.cells.iter().filter(|cell| cell.is_nan()).count(), 1);
//! assert_eq!(generator.repository().count(), 30_000);
//! # Ok::<(), topk_ids_datagen::RecipeError>(())
//! ```
//!
//! This crate serves the `topk-ids` command and promises no stable API of its own.

mod files;
mod generator;
mod holes;
mod recipe;
mod seed_points;

pub use files::{WriteError, write_files};
pub use generator::{Generator, StreamRow};
pub use holes::{CompleteRows, Holes};
pub use recipe::{Correlation, Recipe, RecipeError};
