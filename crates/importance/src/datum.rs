/// A row or a fact, as a policy sees it on arrival.
pub trait Datum {
    /// Its place in the order of arrival. No other datum in the store has it.
    fn arrival(&self) -> u64;

    /// When its source made it, on any one clock.
    fn generation(&self) -> i128 {
        self.arrival().into()
    }

    /// When it leaves the window, on any one clock; `None` if never.
    fn expiry(&self) -> Option<i128> {
        None
    }

    /// Whether the query could have any use for it.
    fn is_relevant(&self) -> bool {
        true
    }

    /// The number in one of its columns, if it has one there.
    fn cell(&self, _column: &str) -> Option<f64> {
        None
    }

    /// Whether it comes from this source or place.
    fn is_from(&self, _origin: &str) -> bool {
        false
    }

    /// Its expected score, if the query ranks it.
    fn score(&self) -> Option<f64> {
        None
    }
}

/// A metric of your own: the paper's *domain awareness*. A function of a [`Datum`] is one.
///
/// ```
/// use std::sync::Arc;
/// use topk_ids_importance::{Datum, Importance, Policy};
///
/// let players: Arc<dyn Importance> = Arc::new(|datum: &dyn Datum| f64::from(!datum.is_from("referee")));
/// let policy = Policy::parse_with("players, fifo", |name, _| (name == "players").then(|| Ok(players.clone())))?;
/// assert_eq!(policy.to_string(), "players,expiry,generation");
/// # Ok::<(), topk_ids_importance::PolicyError>(())
/// ```
pub trait Importance: Send + Sync {
    /// How much the datum matters; it is asked once, on arrival. NaN counts for less than any number.
    fn of(&self, datum: &dyn Datum) -> f64;
}

impl<F: Fn(&dyn Datum) -> f64 + Send + Sync> Importance for F {
    fn of(&self, datum: &dyn Datum) -> f64 {
        self(datum)
    }
}
