//! Results, each with all the facts that take part in some derivation of it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::{ptr, slice};

use rustc_hash::FxHashMap;

use super::shape::Shape;
use crate::direct::view::View;
use crate::direct::{Assignment, unify, value_of};
use crate::syntax::{Formula, Term, WindowKind};
use crate::{Program, Stream, Value};

/// Indexes into the stream's facts. What holds by the absence of facts has none.
type Lineage = BTreeSet<usize>;
type Solutions = BTreeMap<Assignment, Lineage>;
type Heads = BTreeMap<Vec<Value>, Lineage>;

/// A view, and what tells it from others of the same time points: 0 unless a `rows` window has thinned it.
type Scope<'v> = (&'v View, usize);

pub(super) struct Search<'a> {
    program: &'a Program,
    shape: &'a Shape,
    stream: &'a Stream,
    /// By definition and time point.
    heads: FxHashMap<(usize, u64), Rc<Heads>>,
    /// The solutions of formulas that move in time. Without them, nesting would multiply the work.
    moves: FxHashMap<(*const Formula, u64, u64, usize, Assignment), Solutions>,
    thinnings: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(program: &'a Program, shape: &'a Shape, stream: &'a Stream) -> Self {
        let (heads, moves) = Default::default();
        Self { program, shape, stream, heads, moves, thinnings: 0 }
    }

    /// What the definition with this `index` derives at the time point `now`.
    pub(super) fn heads(&mut self, index: usize, now: u64) -> Rc<Heads> {
        if let Some(known) = self.heads.get(&(index, now)) {
            return Rc::clone(known);
        }
        let (mut heads, whole) = (Heads::new(), self.stream.whole());
        for rule in &self.program.definitions()[index].rules {
            let unbound = vec![None; rule.variables.len()];
            for (solution, facts) in self.solve(&rule.body, (&whole, 0), now, &unbound) {
                let head = rule.head.iter().filter_map(|term| value_of(term, &solution));
                heads.entry(head.cloned().collect()).or_default().extend(facts);
            }
        }
        Rc::clone(self.heads.entry((index, now)).or_insert(Rc::new(heads)))
    }

    fn solve(
        &mut self,
        formula: &Formula,
        scope: Scope<'_>,
        now: u64,
        given: &Assignment,
    ) -> Solutions {
        let only_if = |holds: bool| united(holds.then(|| (given.clone(), Lineage::new())));
        let (view, thinning) = scope;
        match formula {
            Formula::Atom(_) if !view.contains(now) => Solutions::new(),
            Formula::Atom(atom) => match self.program.defined(&atom.predicate) {
                Some(index) => united(self.heads(index, now).iter().filter_map(|(head, facts)| {
                    Some((unify(&atom.arguments, head, given)?, facts.clone()))
                })),
                None => {
                    let facts = self.stream.visible(view, now, now);
                    let named = facts.filter(|(_, _, fact)| fact.predicate == atom.predicate);
                    united(named.filter_map(|(index, _, fact)| {
                        Some((unify(&atom.arguments, &fact.arguments, given)?, [index].into()))
                    }))
                }
            },
            Formula::Compare(left, how, right) => {
                let values = value_of(left, given).zip(value_of(right, given));
                only_if(values.is_some_and(|(left, right)| how.holds(left, right)))
            }
            Formula::Not(inner) => only_if(self.solve(inner, scope, now, given).is_empty()),
            Formula::Implies(premise, conclusion) => match self.solve(premise, scope, now, given) {
                none if none.is_empty() => only_if(true),
                some => self.join(some, [(&**conclusion, now)], scope),
            },
            Formula::And(parts) => {
                self.join(only_if(true), parts.iter().map(|it| (it, now)), scope)
            }
            Formula::Or(parts) => {
                united(parts.iter().flat_map(|it| self.solve(it, scope, now, given)))
            }
            Formula::Window(window, inner) => {
                self.thinnings += 1;
                let thinning = match window.kind {
                    WindowKind::Rows(_) => self.thinnings,
                    WindowKind::Time(_) if window.original => 0,
                    WindowKind::Time(_) => thinning,
                };
                self.solve(inner, (&self.stream.cut(window, view, now), thinning), now, given)
            }
            Formula::Sometime(inner) | Formula::Always(inner) | Formula::At(_, inner) => {
                let key = (ptr::from_ref(formula), view.from, view.to, thinning, given.clone());
                if let Some(known) = self.moves.get(&key) {
                    return known.clone();
                }
                let solutions = match formula {
                    Formula::Sometime(_) => self.visit(&Term::Any, inner, scope, given),
                    Formula::At(when, _) => self.visit(when, inner, scope, given),
                    _ => self.join(
                        only_if(true),
                        (view.from..=view.to).map(|t| (&**inner, t)),
                        scope,
                    ),
                };
                self.moves.entry(key).or_insert(solutions).clone()
            }
        }
    }

    /// Extends `solutions` by each goal in turn.
    fn join<'f>(
        &mut self,
        mut solutions: Solutions,
        goals: impl IntoIterator<Item = (&'f Formula, u64)>,
        scope: Scope<'_>,
    ) -> Solutions {
        for (formula, time) in goals {
            solutions = united(solutions.into_iter().flat_map(|(given, so_far)| {
                let found = self.solve(formula, scope, time, &given).into_iter();
                found.map(move |(solution, facts)| (solution, &so_far | &facts))
            }));
            if solutions.is_empty() {
                break;
            }
        }
        solutions
    }

    /// The solutions of `inner` at each time point of the window that `when` may stand for.
    fn visit(
        &mut self,
        when: &Term,
        inner: &Formula,
        scope: Scope<'_>,
        given: &Assignment,
    ) -> Solutions {
        let view = scope.0;
        let times: Box<dyn Iterator<Item = u64>> = match value_of(when, given) {
            Some(time) => Box::new(time.time().filter(|&time| view.contains(time)).into_iter()),
            None if self.shape.is_instant(self.program, inner) => {
                let points = self.stream.facts().chunk_by(|a, b| a.0 == b.0);
                Box::new(points.map(|facts| facts[0].0).filter(|&time| view.contains(time)))
            }
            None => Box::new(view.from..=view.to),
        };
        united(times.flat_map(|time| {
            let bound = unify(slice::from_ref(when), &[Value::of_time(time)], given);
            bound.map(|given| self.solve(inner, scope, time, &given)).unwrap_or_default()
        }))
    }
}

fn united(found: impl IntoIterator<Item = (Assignment, Lineage)>) -> Solutions {
    let mut solutions = Solutions::new();
    for (solution, facts) in found {
        solutions.entry(solution).or_default().extend(facts);
    }
    solutions
}
