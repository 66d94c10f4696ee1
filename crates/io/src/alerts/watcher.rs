use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use topk_ids::Time;
use topk_ids_logic::{Fact, History, Monitor, Program, Value};

use super::atoms::Member;
use super::{Alert, Moment};
use crate::{Derived, Provenance};

/// The alerts of one group.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Watcher {
    group: Option<String>,
    monitor: Monitor,
    history: Option<(Provenance, History)>,
    /// The last report's answer.
    pub(super) members: Vec<Member>,
    /// The newest time point. Point 0 is before the first report.
    now: u64,
    /// Of the points up to `now`, from the earliest that an output waits for or the history holds.
    moments: VecDeque<Moment>,
    outputs: Vec<Output>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Output {
    /// The last time point that is decided.
    decided: u64,
    /// The bindings that hold there, sorted.
    holding: Vec<Vec<Value>>,
}

impl Watcher {
    pub(super) fn new(
        program: &Program,
        provenance: Option<Provenance>,
        group: Option<String>,
    ) -> Self {
        let mut monitor = Monitor::new(program);
        monitor.skip_to(1);
        let mut history = provenance.map(|kind| (kind, History::new(program)));
        history.iter_mut().for_each(|(_, history)| history.skip_to(1));
        let outputs = vec![Output::default(); program.outputs().len()];
        Self {
            group,
            monitor,
            history,
            members: Vec::new(),
            now: 0,
            moments: VecDeque::new(),
            outputs,
        }
    }

    pub(super) fn step(
        &mut self,
        moment: Moment,
        stamp: Option<Time>,
        facts: &[Fact],
        news: &mut Vec<Alert>,
    ) {
        self.now += 1;
        self.moments.push_back(moment);
        self.monitor.push(self.now, stamp, facts).expect("time points count up from 1");
        if let Some((_, history)) = &mut self.history {
            history.push(self.now, stamp, facts).expect("the monitor took it");
        }
        self.collect(news);
    }

    pub(super) fn finish(&mut self, news: &mut Vec<Alert>) {
        self.monitor.finish();
        self.collect(news);
    }

    /// Finishes, and stops whatever holds.
    pub(super) fn retire(&mut self, news: &mut Vec<Alert>) {
        self.finish(news);
        (0..self.outputs.len()).for_each(|output| self.hold(output, self.now, Vec::new(), news));
    }

    pub(super) fn holding(&self) -> usize {
        self.outputs.iter().map(|output| output.holding.len()).sum()
    }

    fn collect(&mut self, news: &mut Vec<Alert>) {
        while let Some(mut verdict) = self.monitor.next_verdict() {
            self.hold(verdict.output, verdict.from, std::mem::take(&mut verdict.bindings), news);
            self.history.iter_mut().for_each(|(_, history)| history.release(&verdict));
            self.outputs[verdict.output].decided = verdict.to;
        }
        let held = self.history.iter().filter_map(|(_, history)| history.oldest());
        let decided = self.outputs.iter().map(|output| output.decided);
        let needed = (self.now - decided.chain(held).fold(self.now, u64::min)) as usize + 1;
        self.moments.drain(..self.moments.len().saturating_sub(needed));
    }

    /// From `point` on, the `output` holds for just these sorted `bindings`. Stops come before starts.
    fn hold(
        &mut self,
        output: usize,
        point: u64,
        bindings: Vec<Vec<Value>>,
        news: &mut Vec<Alert>,
    ) {
        let before = std::mem::replace(&mut self.outputs[output].holding, bindings);
        let after = &self.outputs[output].holding;
        for (has_started, own, other) in [(false, &before, after), (true, after, &before)] {
            for values in own.iter().filter(|values| other.binary_search(values).is_err()) {
                news.push(Alert {
                    has_started,
                    output,
                    values: values.clone(),
                    group: self.group.clone(),
                    moment: self.moment(point).clone(),
                    derived: has_started.then(|| self.derive(output, point, values)).flatten(),
                });
            }
        }
    }

    fn derive(&self, output: usize, point: u64, values: &[Value]) -> Option<Derived> {
        let (kind, history) = self.history.as_ref()?;
        Some(kind.of(history, output, point, values).retimed(|point| self.moment(point).t))
    }

    fn moment(&self, point: u64) -> &Moment {
        &self.moments[self.moments.len() - 1 - (self.now - point) as usize]
    }
}
