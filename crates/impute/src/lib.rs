//! Imputers: each turns the holes of a row into probability distributions.

mod constraint;
mod dd;
mod donors;
mod fractal;
mod imputation;
mod imputer;
mod last;
mod mean;
mod ranges;
mod zero;

pub use constraint::Constraint;
pub use dd::Dd;
pub use donors::{BuildIndex, Dependency, Donors};
pub use fractal::DdFractal;
pub use imputation::{Block, Imputation};
pub use imputer::{Forecast, Imputer, IncompleteRow};
pub use last::Last;
pub use mean::Mean;
pub use zero::Zero;
