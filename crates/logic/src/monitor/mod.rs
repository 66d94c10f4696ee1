//! Evaluation as time points arrive.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Fact, OutOfOrder, Program, Stream, Time, Value};

/// What one output holds for, at each time point from `from` to `to`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The output's position in [`Program::outputs`].
    pub output: usize,
    /// The first time point.
    pub from: u64,
    /// The last time point.
    pub to: u64,
    /// The values of the output's variables, sorted. A ground output that holds has one empty binding.
    pub bindings: Vec<Vec<Value>>,
}

/// Evaluates a program as time points arrive. Serde saves it with its program.
#[derive(Clone, Debug)]
pub struct Monitor {
    program: Program,
    stream: Stream,
    state: State,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct State {
    points: Vec<(u64, Option<Time>, Vec<Fact>)>,
    next: Vec<u64>,
    is_finished: bool,
}

impl Monitor {
    /// A monitor before time point 0.
    pub fn new(program: &Program) -> Self {
        let state = State { next: vec![0; program.outputs().len()], ..State::default() };
        Self { program: program.clone(), stream: Stream::default(), state }
    }

    /// Its program.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Gives all facts of a time point later than the last. Points that are passed over have none.
    ///
    /// A repeated fact counts once, in its last position. A point without a stamp, or with one that
    /// goes back, has the stamp of the point before; those before the first stamp are 1 ns earlier.
    pub fn push(
        &mut self,
        time: u64,
        stamp: Option<Time>,
        facts: &[Fact],
    ) -> Result<(), OutOfOrder> {
        OutOfOrder::check(time, (!self.state.is_finished).then_some(0))?;
        self.stream.push(time, stamp, facts)?;
        self.state.points.push((time, stamp, facts.to_vec()));
        Ok(())
    }

    /// Ends the timeline at the last point given, which decides all that is left.
    pub fn finish(&mut self) {
        self.state.is_finished = true;
    }

    /// Gives no verdicts on the time points before `time`.
    pub fn skip_to(&mut self, time: u64) {
        self.state.next.iter_mut().for_each(|next| *next = time.max(*next));
    }

    /// The earliest verdict that is decided and not yet given. An output's verdicts cover each time point
    /// from 0 once, in order, also where it does not hold. Call it until `None` after each `push`.
    pub fn next_verdict(&mut self) -> Option<Verdict> {
        let (output, &time) = self.state.next.iter().enumerate().min_by_key(|next| next.1)?;
        let waits = self.state.points.is_empty() || self.program.looks_ahead();
        if time > self.stream.end() || (waits && !self.state.is_finished) {
            return None;
        }
        let bindings =
            self.stream.evaluate(&self.program, self.program.outputs().nth(output)?, time);
        self.state.next[output] += 1;
        Some(Verdict { output, from: time, to: time, bindings })
    }
}

impl Serialize for Monitor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.program.text(), &self.state).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Monitor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (text, state): (String, State) = Deserialize::deserialize(deserializer)?;
        let mut stream = Stream::default();
        for (time, stamp, facts) in &state.points {
            stream.push(*time, *stamp, facts).map_err(de::Error::custom)?;
        }
        Ok(Self { program: Program::parse(&text).map_err(de::Error::custom)?, stream, state })
    }
}
