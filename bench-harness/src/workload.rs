use std::slice::ChunksExact;

use topk_ids::{Engine, EngineBuilder, Repository};
use topk_ids_datagen::Generator;

/// Generated data in memory, so that timing it times no parsing.
pub struct Workload {
    builder: EngineBuilder,
    width: usize,
    stream: Vec<f64>,
    truth: Vec<f64>,
}

impl Workload {
    /// The generator's repository, its rules and the first `rows` rows of its stream.
    pub fn new(generator: &Generator, rows: usize) -> Self {
        let columns = generator.columns();
        let (mut stream, mut truth) = (Vec::new(), Vec::new());
        for row in generator.stream().take(rows) {
            stream.extend(row.cells);
            truth.extend(row.truth);
        }
        Self {
            width: columns.len(),
            builder: Engine::builder(columns)
                .repository(Repository::from_rows(generator.repository()))
                .rules(generator.rules()),
            stream,
            truth,
        }
    }

    /// An engine's settings with the columns, repository and rules filled in.
    pub fn builder(&self) -> EngineBuilder {
        self.builder.clone()
    }

    /// The rows with their holes.
    pub fn stream(&self) -> ChunksExact<'_, f64> {
        self.stream.chunks_exact(self.width)
    }

    /// The rows without them.
    pub fn truth(&self) -> ChunksExact<'_, f64> {
        self.truth.chunks_exact(self.width)
    }
}
