//! The bindings of a formula at one time point.

use super::plan::{Clause, Node};
use super::signal::Run;
use super::store::Stores;
use super::view::View;
use crate::Value;
use crate::syntax::Term;

/// A value, or none yet, for each variable of a rule.
pub(super) type Binding = Vec<Option<Value>>;

pub(super) fn lookup<'a>(term: &'a Term, binding: &'a Binding) -> Option<&'a Value> {
    match term {
        Term::Value(value) => Some(value),
        Term::Variable(index) => binding[*index].as_ref(),
        Term::Any => None,
    }
}

/// Extends `given` so that `terms` become `values`, if it can be.
pub(super) fn bind(terms: &[Term], values: &[Value], given: &Binding) -> Option<Binding> {
    let pairs = || terms.iter().zip(values);
    if terms.len() != values.len()
        || pairs().any(|(term, value)| lookup(term, given).is_some_and(|known| known != value))
    {
        return None;
    }
    let mut binding = given.clone();
    for (term, value) in pairs() {
        if let Term::Variable(index) = *term
            && binding[index].get_or_insert_with(|| value.clone()) != value
        {
            return None;
        }
    }
    Some(binding)
}

pub(super) fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

pub(super) fn only_if(holds: bool, given: &Binding) -> Vec<Binding> {
    if holds { vec![given.clone()] } else { Vec::new() }
}

impl Stores {
    /// The sorted heads that `clauses` derive at `now`.
    pub(super) fn derive(&self, clauses: &[Clause], now: u64) -> Vec<Vec<Value>> {
        let mut heads = Vec::new();
        for Clause { head, body, variables } in clauses {
            let project = |binding: Binding| {
                head.iter().filter_map(|term| lookup(term, &binding)).cloned().collect()
            };
            heads.extend(
                self.solve(body, self.whole(), now, &vec![None; *variables])
                    .into_iter()
                    .map(project),
            );
        }
        distinct(heads)
    }

    /// The distinct extensions of `given` under which `node` holds at `now`.
    pub(super) fn solve(
        &self,
        node: &Node,
        view: View<'_>,
        now: u64,
        given: &Binding,
    ) -> Vec<Binding> {
        let source = |original| if original { self.whole() } else { view };
        match node {
            Node::Hidden => Vec::new(),
            Node::Fact { .. } | Node::Signal { .. } if !(view.from..=view.to).contains(&now) => {
                Vec::new()
            }
            Node::Fact { log, terms } => {
                let records = self
                    .records(*log, view.sight, now, now)
                    .iter()
                    .filter(|record| record.is_in(*log));
                distinct(
                    records.filter_map(|record| bind(terms, &record.arguments, given)).collect(),
                )
            }
            Node::Signal { signal, terms, .. } => {
                let mut found = Vec::new();
                self.runs(*signal, terms, (now, now), false, given, |binding, _| {
                    found.push(binding)
                });
                distinct(found)
            }
            Node::Compare(left, sign, right) => {
                let values = lookup(left, given).zip(lookup(right, given));
                only_if(values.is_some_and(|(left, right)| sign.holds(left, right)), given)
            }
            Node::Not(inner) => only_if(self.solve(inner, view, now, given).is_empty(), given),
            Node::And(parts) => parts.iter().fold(vec![given.clone()], |found, part| {
                found.iter().flat_map(|given| self.solve(part, view, now, given)).collect()
            }),
            Node::Or(parts) => {
                distinct(parts.iter().flat_map(|part| self.solve(part, view, now, given)).collect())
            }
            Node::Quantifier(quantifier) => self.quantify(quantifier, view, given),
            Node::Time { window, original, inner } => {
                let View { from, to, sight } = source(*original);
                let (from, to) =
                    (from.max(self.start(*window, now)), to.min(self.end(*window, now)));
                self.solve(inner, View { from, to, sight }, now, given)
            }
            Node::Rows { rows, original, inner } => {
                let source = source(*original);
                let (selection, start) = self.select(rows, source, now);
                let view = View {
                    from: start.unwrap_or(source.from),
                    to: source.to.min(now),
                    sight: selection.sight(),
                };
                self.solve(inner, view, now, given)
            }
        }
    }

    /// Visits the runs that [meet](super::signal::Signal::meeting) `span` and match `terms`.
    pub(super) fn runs(
        &self,
        signal: usize,
        terms: &[Term],
        span: (u64, u64),
        is_each_wanted: bool,
        given: &Binding,
        mut visit: impl FnMut(Binding, Run),
    ) {
        let prefix: Vec<_> = terms.iter().map_while(|term| lookup(term, given)).cloned().collect();
        self.signals[signal].meeting(&prefix, span, is_each_wanted, |values, run| {
            if let Some(binding) = bind(terms, values, given) {
                visit(binding, run);
            }
        });
    }
}
