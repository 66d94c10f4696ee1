//! The window to be shortened, and whether that can only lose results.

use topk_ids_logic::syntax::{Formula, Span, TimeWindow, Window, WindowKind};
use topk_ids_logic::{Error, Place, Program};

/// A query's outermost window, in time points.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) back: u64,
    ahead: u64,
    pub(super) step: u64,
}

impl Shape {
    /// `program` has one output. Its helper rules see the whole stream, so anything may be in them.
    pub(super) fn of(program: &Program) -> Result<Self, Error> {
        let rules = &program.outputs().next().expect("a program has an output").rules;
        let rule = &rules[0];
        if let Some(second) = rules.get(1) {
            let message = "advise shortens one window, and this is a second rule for the result; join the two with `or` inside one window";
            return Err(Error::new(second.place, message));
        }
        match &rule.body {
            Formula::Window(
                Window {
                    kind:
                        WindowKind::Time(TimeWindow {
                            back: Span::Points(back),
                            ahead: Span::Points(ahead),
                            step,
                            ..
                        }),
                    place,
                    ..
                },
                inner,
            ) => {
                check(inner, *place, true)?;
                Ok(Self { back: *back, ahead: *ahead, step: step.get() })
            }
            other => {
                check(other, rule.place, false)?;
                let message = "advise shortens a time window around the whole query, and there is none; add the longest worth having, as in `[time 100] (...)`";
                Err(Error::new(rule.place, message))
            }
        }
    }

    /// The same window, reaching only so far `back`.
    pub(super) fn sliding(self, back: u64) -> String {
        let ahead = if self.ahead > 0 { format!(", ahead {}", self.ahead) } else { String::new() };
        let step = if self.step > 1 { format!(", step {}", self.step) } else { String::new() };
        format!("[time {back}{ahead}{step}]")
    }

    /// A window that starts afresh every `back` + 1 time points, around the same one.
    pub(super) fn tumbling(self, back: u64) -> String {
        let block = format!("[time 0, ahead {back}, step {}]", u128::from(back) + 1);
        format!("{block} {}", self.sliding(self.back))
    }
}

/// `place` is that of the nearest window, and `is_cut` says whether shortening reaches `formula`.
fn check(formula: &Formula, place: Place, is_cut: bool) -> Result<(), Error> {
    let refuse = |operator| {
        let message = format!(
            "with `{operator}` a shorter window can gain results as well as lose them, and one pass cannot count those; move it into a helper rule, which sees the whole stream, or compare runs of `watch`"
        );
        Err(Error::new(place, message))
    };
    match formula {
        Formula::Not(_) => refuse("not"),
        Formula::Implies(..) => refuse("->"),
        Formula::Always(_) => refuse("always"),
        Formula::Window(window, inner) => {
            let is_cut = is_cut && !window.original;
            let is_keyed = matches!(&window.kind, WindowKind::Rows(quotas) if quotas.iter().any(|quota| !quota.by.is_empty()));
            if is_cut && is_keyed {
                let message = "where a window with `by` starts depends on facts that no result derives from; add `original`, or compare runs of `watch`";
                return Err(Error::new(window.place, message));
            }
            check(inner, window.place, is_cut)
        }
        _ => formula.parts().try_for_each(|part| check(part, place, is_cut)),
    }
}
