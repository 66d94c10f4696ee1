//! What the paper that proposes TSA reports of its methods for top-k dominating queries.

/// The method that speed-ups are over.
pub(crate) const ADA: Published =
    Published { method: "ada", name: "ADA", times: [577.0, 468.0, 436.0, 468.0], accuracy: None };

pub(crate) const AHBA: Published = Published {
    method: "ada+ahba",
    name: "ADA with AHBA",
    times: [390.0, 468.0, 577.0, 405.0],
    accuracy: None,
};

pub(crate) const COMBINED: Published = Published {
    method: "ada+ahba+amsa",
    name: "ADA with AMSA and AHBA",
    times: [312.0, 390.0, 343.0, 302.0],
    accuracy: Some(0.95),
};

pub(crate) const TSA: Published = Published {
    method: "tsa",
    name: "TSA",
    times: [187.0, 202.0, 265.0, 218.0],
    accuracy: Some(0.97),
};

pub(crate) const ALL: [Published; 4] = [ADA, AHBA, COMBINED, TSA];

/// A column of the paper's Table 2.
#[derive(Clone, Copy)]
pub(crate) struct Published {
    /// Its label in an experiment.
    pub method: &'static str,
    pub name: &'static str,
    /// The milliseconds of four runs, whose length the paper does not give.
    times: [f64; 4],
    /// The least accuracy that its introduction claims.
    pub accuracy: Option<f64>,
}

impl Published {
    pub(crate) fn mean_ms(self) -> f64 {
        self.times.iter().sum::<f64>() / 4.0
    }

    pub(crate) fn speed_up(self) -> f64 {
        ADA.mean_ms() / self.mean_ms()
    }
}
