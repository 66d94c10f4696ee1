//! From settings to an engine's builder.

use std::time::Duration;

use topk_ids::{EngineBuilder, Time};

use super::{NO_PRUNERS, Settings};
use crate::Length;

impl Settings {
    /// Passes on the settings that an engine takes as they are.
    pub fn configure(&self, mut builder: EngineBuilder) -> EngineBuilder {
        builder = set(builder, EngineBuilder::k, self.k);
        let extent = |length: Option<Length>| length.map(|length| length.0);
        builder = set(builder, EngineBuilder::window, extent(self.window));
        builder = set(builder, EngineBuilder::slide, extent(self.slide));
        builder = set(builder, EngineBuilder::max_gap, extent(self.max_gap));
        builder = set(builder, EngineBuilder::per_key, self.per_key);
        builder = set(builder, EngineBuilder::budget, self.budget);
        builder = set(builder, EngineBuilder::evict, self.evict.clone());
        // Its value depends on the stream's times, and is set once they are known.
        builder = set(builder, EngineBuilder::align, self.align.as_ref().map(|_| Time::default()));
        let lateness = extent(self.lateness).map(|it| it.duration().unwrap_or(Duration::ZERO));
        builder = set(builder, EngineBuilder::lateness, lateness);
        builder = set(builder, EngineBuilder::combine, self.combine);
        builder = set(builder, EngineBuilder::min_score, self.min_score);
        builder = set(builder, EngineBuilder::rank_keys, self.rank_keys);
        builder = set(builder, EngineBuilder::rank, self.rank);
        builder = set(builder, EngineBuilder::semantics, self.semantics);
        builder = set(builder, EngineBuilder::alpha, self.alpha);
        builder = set(builder, EngineBuilder::scale, self.scale);
        builder = set(builder, EngineBuilder::max_instances, self.max_instances);
        builder = set(builder, EngineBuilder::imputer, self.imputer.clone());
        builder = set(builder, EngineBuilder::method, self.method.clone());
        builder = set(builder, EngineBuilder::index, self.index.clone());
        builder = set(builder, EngineBuilder::synopsis, self.synopsis.clone());
        builder = builder.approximate(&self.approximate);
        match &self.pruners[..] {
            [] => builder,
            [only] if only == NO_PRUNERS => builder.pruners([""; 0]),
            pruners => builder.pruners(pruners),
        }
    }
}

fn set<T>(
    builder: EngineBuilder,
    setter: fn(EngineBuilder, T) -> EngineBuilder,
    value: Option<T>,
) -> EngineBuilder {
    match value {
        Some(value) => setter(builder, value),
        None => builder,
    }
}
