//! An engine's state as bytes. Synopses are not saved: replaying the rows rebuilds them.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use topk_ids_model::{Envelope, Repository, Unopened};

use crate::groups::SavedGroups;
use crate::max_gap::Readings;
use crate::sources::Sources;
use crate::stats::Arrivals;
use crate::timeline::SavedTimeline;
use crate::{ComponentKind, Engine, Error};

const ENVELOPE: Envelope = Envelope { label: "topk-ids engine\n", version: 1 };

/// What an engine must share with the one whose state it restores.
pub(crate) struct Fingerprint {
    pub(crate) parts: Vec<(String, u32)>,
    /// The repository and the scale's sample.
    pub(crate) past: [Option<Arc<Repository>>; 2],
    /// Of those, once a state has been saved or restored.
    pub(crate) past_checksums: OnceLock<[Option<u32>; 2]>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    fingerprint: Vec<(String, u32)>,
    imputer: Vec<u8>,
    sources: Sources,
    readings: Vec<Option<Readings>>,
    groups: SavedGroups,
    timeline: Option<SavedTimeline>,
    arrivals: Arrivals,
    next_retain: u64,
}

impl Engine {
    /// All that it needs to go on from here, for [`restore`](Self::restore).
    ///
    /// ```
    /// use topk_ids::Engine;
    ///
    /// let builder = Engine::builder(["temp"]).k(1);
    /// let mut first = builder.build()?;
    /// first.push(&[30.0])?;
    /// let state = first.save()?;
    ///
    /// let mut second = builder.build()?.restore(&state)?;
    /// second.push(&[20.0])?;
    /// assert_eq!((second.t(), second.answer()?.next().unwrap().score), (2, 30.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If its imputer [cannot be saved](crate::component::Imputer::save), or the stream has been
    /// [finished](Self::finish).
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        if self.intake.has_ended {
            return Err(Error::Finished);
        }
        let unsaved = || {
            Error::Unsaved(format!(
                "the imputer {:?} does not implement `save`",
                self.imputer_name()
            ))
        };
        let saved = Saved {
            fingerprint: self.fingerprint.checksums(&self.imputer_name()),
            imputer: self.scoring.imputer.save().ok_or_else(unsaved)?,
            sources: self.scoring.sources.clone(),
            readings: self
                .intake
                .max_gap
                .as_ref()
                .map(|gaps| gaps.keys.clone())
                .unwrap_or_default(),
            groups: self.groups.save(),
            timeline: self.timeline.as_ref().map(|timeline| timeline.save()),
            arrivals: self.intake.arrivals,
            next_retain: self.next_retain,
        };
        Ok(ENVELOPE
            .seal(&postcard::to_stdvec(&saved).map_err(|error| Error::Unsaved(error.to_string()))?))
    }

    /// Makes a new engine go on from a [saved](Self::save) `state`, with the answers and changes that the
    /// saved one would have given. Its index, pruners and synopsis may be others.
    ///
    /// # Errors
    /// If it has had a row, the state is damaged, or any other setting differs.
    pub fn restore(mut self, state: &[u8]) -> Result<Self, Error> {
        let refusal = |reason: &dyn ToString| Error::Unrestored(reason.to_string());
        if self.t() > 0 || self.intake.has_ended {
            return Err(refusal(&"only a new engine can restore a state; build one"));
        }
        let body = ENVELOPE.open(state).map_err(|why| refusal(&why))?;
        let saved: Saved = postcard::from_bytes(body).map_err(|_| refusal(&Unopened::Damaged))?;
        let own = self.fingerprint.checksums(&self.imputer_name());
        let differs =
            |part: &&(String, u32)| !(saved.fingerprint.contains(part) && own.contains(part));
        if let Some((part, _)) = own.iter().chain(&saved.fingerprint).find(differs) {
            return Err(refusal(&format!("it was saved with another setting of the {part}")));
        }
        self.scoring.imputer.restore(&saved.imputer).map_err(|why| refusal(&why))?;
        (self.scoring.sources, self.intake.arrivals, self.next_retain) =
            (saved.sources, saved.arrivals, saved.next_retain);
        if let Some(gaps) = &mut self.intake.max_gap {
            gaps.keys = saved.readings;
        }
        self.groups.restore(saved.groups, &self.scoring);
        if let Some((timeline, saved)) = self.timeline.as_mut().zip(saved.timeline) {
            timeline.restore(saved);
        }
        Ok(self)
    }

    fn imputer_name(&self) -> String {
        self.components(ComponentKind::Imputer).collect()
    }
}
