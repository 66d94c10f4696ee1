//! Evaluation over no more facts than a budget allows.

mod demand;
mod shape;

use topk_ids_importance::{Datum, Participation, Policy, Store};

use self::demand::Demand;
use self::shape::Shape;
use crate::derive::{Lineage, Search};
use crate::near::Near;
use crate::{Fact, OutOfOrder, Program, Stream, Value, Verdict};

/// A [`Monitor`](crate::Monitor) that keeps at most so many facts, the most important by a [`Policy`].
///
/// A verdict is the exact one over the facts that are kept when it is given. Facts that no window can reach
/// any more are dropped first, and do not count as evicted. Each time point is evaluated anew, since an
/// eviction may undo any result. Time points have no stamps.
///
/// To a policy, a fact's columns are its arguments' positions from 1, and it is from each name that is its
/// predicate or one of its arguments.
///
/// ```
/// use topk_ids_logic::{BudgetedMonitor, Fact, Program, Value};
///
/// let program = Program::parse("[time 9] sometime (temp(V) and V > 30)")?;
/// let mut monitor = BudgetedMonitor::new(&program, 1, "fifo-dl".parse()?);
/// monitor.push(0, &[31, 20].map(|value| Fact::new("temp", [Value::Integer(value)])))?;
/// assert_eq!(monitor.next_verdict().unwrap().bindings, [[Value::Integer(31)]]);
/// assert_eq!(monitor.evicted(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct BudgetedMonitor {
    program: Program,
    demand: Demand,
    shape: Shape,
    stream: Stream,
    /// For each fact of the stream, its arrival and the last time point whose verdict a time window lets it
    /// bear on. Arrivals rise.
    tickets: Vec<(u64, Option<u64>)>,
    store: Store<()>,
    arrivals: u64,
    evicted: u64,
    /// For each output, the first time point without a verdict.
    next: Vec<u64>,
    has_begun: bool,
    is_finished: bool,
}

impl BudgetedMonitor {
    /// A monitor before time point 0, with room for `budget` facts.
    pub fn new(program: &Program, budget: usize, policy: Policy) -> Self {
        Self {
            program: program.clone(),
            demand: Demand::of(program),
            shape: Shape::of(program),
            stream: Stream::default(),
            tickets: Vec::new(),
            store: Store::new(budget, policy),
            arrivals: 0,
            evicted: 0,
            next: vec![0; program.outputs().len()],
            has_begun: false,
            is_finished: false,
        }
    }

    /// Gives all facts of a time point later than the last. They may participate before any is evicted.
    ///
    /// Verdicts on the silent points before it are over fewer facts, unless the last of those is pushed too.
    pub fn push(&mut self, time: u64, facts: &[Fact]) -> Result<(), OutOfOrder> {
        OutOfOrder::check(time, (!self.is_finished).then_some(0))?;
        self.stream.push(time, None, facts)?;
        self.has_begun = true;
        for (_, fact) in &self.stream.facts()[self.tickets.len()..] {
            self.arrivals += 1;
            let until = self.demand.reach(fact).map(|reach| time.saturating_add(reach));
            self.tickets.push((self.arrivals, until));
            let demand = &self.demand;
            self.store.insert(&Arrived { fact, time, arrival: self.arrivals, until, demand }, ());
        }
        self.expire();
        if !facts.is_empty() && self.store.policy().counts_participation() {
            self.credit(time);
        }
        let mut is_kept = vec![true; self.tickets.len()];
        while let Some((arrival, ())) = self.store.evict() {
            is_kept[self.tickets.partition_point(|ticket| ticket.0 < arrival)] = false;
            self.evicted += 1;
        }
        self.retain(&is_kept);
        Ok(())
    }

    /// Credits each fact that a result or a helper rule's head derives from, as if the stream ended `now`.
    fn credit(&mut self, now: u64) {
        let mut search = Search::<Lineage>::new(&self.program, &self.stream);
        let mut used = [(Participation::Query, Vec::new()), (Participation::Rule, Vec::new())];
        for definition in self.program.definitions() {
            let is_helper = self.program.outputs().all(|output| output.name != definition.name);
            let facts = search.results(definition, now).flat_map(|(_, lineage)| lineage.0);
            used[usize::from(is_helper)].1.extend(facts);
        }
        for (part, mut facts) in used {
            facts.sort_unstable();
            facts.dedup();
            let arrivals = facts.into_iter().map(|index: usize| self.tickets[index].0);
            arrivals.for_each(|arrival| self.store.participate(arrival, part, now as i64));
        }
    }

    /// Drops the facts that no verdict to come can read.
    fn expire(&mut self) {
        let open = self.next.iter().copied().fold(self.stream.end(), u64::min);
        let mut is_kept = self.demand.counted(&self.stream, open);
        for (is_kept, &(arrival, until)) in is_kept.iter_mut().zip(&self.tickets) {
            *is_kept |= until >= Some(open);
            if !*is_kept {
                self.store.remove(arrival);
            }
        }
        self.retain(&is_kept);
    }

    fn retain(&mut self, is_kept: &[bool]) {
        let (mut of_facts, mut of_tickets) = (is_kept.iter(), is_kept.iter());
        self.stream.retain(|| of_facts.next() == Some(&true));
        self.tickets.retain(|_| of_tickets.next() == Some(&true));
    }

    /// Ends the timeline at the last point given, which decides all that is left.
    pub fn finish(&mut self) {
        self.is_finished = true;
    }

    /// Gives no verdicts on the time points before `time`.
    pub fn skip_to(&mut self, time: u64) {
        self.next.iter_mut().for_each(|next| *next = time.max(*next));
    }

    /// The earliest verdict that is decided and not yet given. Call it until `None` after each `push`.
    pub fn next_verdict(&mut self) -> Option<Verdict> {
        let (output, &from) = self.next.iter().enumerate().min_by_key(|next| next.1)?;
        let decided = match self.is_finished {
            true => self.stream.end(),
            false => self.stream.end().checked_sub(self.shape.ahead.filter(|_| self.has_begun)?)?,
        };
        if from > decided {
            return None;
        }
        self.expire();
        let definition = self.program.outputs().nth(output)?;
        let index = self.program.definitions().iter().position(|it| it.name == definition.name)?;
        // Times may be far apart, or start at a billion, so the points that see no fact go at one stroke.
        let first_seen = self.stream.facts().first().map_or(u64::MAX, |(time, _)| {
            self.shape.ahead.map_or(0, |ahead| time.saturating_sub(ahead))
        });
        let earliest = if self.shape.needs_fact(index) { from.max(first_seen) } else { from };
        let possible = Near::points(definition.near, &self.stream, earliest, decided).next();
        let (to, bindings) = if possible == Some(from) {
            let mut search = Search::<Lineage>::new(&self.program, &self.stream);
            (from, search.results(definition, from).map(|(binding, _)| binding).collect())
        } else {
            (possible.map_or(decided, |time| time - 1), Vec::new())
        };
        self.next[output] = to + 1;
        Some(Verdict { output, from, to, bindings })
    }

    /// The facts that it holds, with their time points, oldest first.
    pub fn kept(&self) -> &[(u64, Fact)] {
        self.stream.facts()
    }

    /// How many facts have had to go while a window could still reach them.
    pub fn evicted(&self) -> u64 {
        self.evicted
    }
}

/// A fact as a policy sees it.
struct Arrived<'a> {
    fact: &'a Fact,
    time: u64,
    arrival: u64,
    until: Option<u64>,
    demand: &'a Demand,
}

impl Datum for Arrived<'_> {
    fn arrival(&self) -> u64 {
        self.arrival
    }

    fn generation(&self) -> i128 {
        self.time.into()
    }

    /// When a `rows` window will let go of it is not known.
    fn expiry(&self) -> Option<i128> {
        let is_known = |&until: &u64| until < u64::MAX && !self.demand.is_counted(self.fact);
        self.until.filter(is_known).map(i128::from)
    }

    fn is_relevant(&self) -> bool {
        self.demand.is_relevant(self.fact)
    }

    fn cell(&self, column: &str) -> Option<f64> {
        match self.fact.arguments.get(column.parse::<usize>().ok()?.checked_sub(1)?)? {
            Value::Integer(number) => Some(*number as f64),
            Value::Decimal(number) => Some(*number),
            Value::Symbol(_) => None,
        }
    }

    fn is_from(&self, origin: &str) -> bool {
        let is_origin = |value: &Value| match value {
            Value::Symbol(name) => **name == *origin,
            number => number.to_string() == origin,
        };
        *self.fact.predicate == *origin || self.fact.arguments.iter().any(is_origin)
    }
}
