//! What the benchmarks of topk-ids measure, and what they measure it against.

mod complete_top_k;
mod workload;

pub use complete_top_k::CompleteTopK;
pub use workload::Workload;
