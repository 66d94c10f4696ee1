//! Each approximate method's accuracy and speed-up, beside what its paper reports.

use maud::{Markup, html};

use super::tables::cell;
use crate::results::{Results, Rows};
use crate::table2::{self, ADA};
use crate::units::{number, percent, time};

const HEADINGS: [&str; 8] = [
    "Accuracy",
    "Paper's accuracy",
    "Speed-up over ada",
    "Paper's speed-up",
    "Time a row",
    "Paper's time a run",
    "Largest shortfall (rows)",
    "Within its bound",
];

pub(super) fn table(results: &Results) -> Markup {
    html! {
        p {
            "At the defaults. The paper's times are the means of its four runs, of unstated length "
            "and on other data, so only their ratios compare. The shortfall is by how many dominated "
            "rows a place of the answer is behind the same place of the exact answer."
        }
        div.wide {
            table.numbers {
                thead {
                    tr {
                        th.name { "Data set" }
                        th.name { "Method" }
                        @for heading in HEADINGS { th { (heading) } }
                    }
                }
                tbody {
                    @for data in &results.data {
                        @for (machine, name) in results.machines.iter().enumerate() {
                            @let peers = results.of(data).defaults().machine(name);
                            @for method in &results.methods {
                                (line(&results.tagged(data, machine), method, &peers))
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Nothing for an exact method other than ADA.
fn line(data: &str, method: &str, peers: &Rows<'_>) -> Markup {
    let rows = peers.method(method);
    let published = table2::ALL.into_iter().find(|published| published.method == method);
    let speed_up = peers.default_time(ADA.method).zip(rows.mean_time()).map(|(ada, own)| ada / own);
    let times = |ratio: f64| format!("{}×", number(ratio));
    let plain = |text: Option<String>| html! { td { (text.as_deref().unwrap_or("–")) } };
    html! {
        @if rows.any(|row| row.approximate || method == ADA.method) {
            tr {
                td.name { (data) }
                td.name { (method) @if rows.sampled() { " †" } }
                (cell(rows.spread(|row| row.accuracy), percent))
                (plain(published.and_then(|paper| paper.accuracy).map(|floor| format!("over {}", percent(floor)))))
                (plain(speed_up.map(times)))
                (plain(published.map(|paper| times(paper.speed_up()))))
                (cell(rows.spread(|row| row.mean_ns), time))
                (plain(published.map(|paper| time(paper.mean_ms() * 1e6))))
                (cell(rows.spread(|row| row.shortfall_max), number))
                (cell(rows.spread(|row| row.within_bound), percent))
            }
        }
    }
}
