//! Ten times the window, and ten times the repository.

use topk_ids_datagen::Correlation;

use crate::stream::{Stream, recipe};
use crate::timing::{Filter, median_pair, nanos_a_row, seconds};

const ROWS: usize = 1_500_000;

fn show(line: &str, unit: &str, [small, large]: [f64; 2]) {
    println!("{line:<44} {large:5.0} {unit} ÷ {small:4.0} {unit} = {:.2}", large / small);
}

pub(crate) fn compare(is_wanted: &Filter<'_>) {
    for correlation in Correlation::ALL {
        let line = format!("scale window {correlation}");
        if is_wanted(&line) {
            let stream = Stream::new(&recipe(correlation), ROWS);
            let time = |w: u64| nanos_a_row(&stream.builder.clone().window(w), stream.rows(), 0);
            show(&line, "ns", median_pair(7, || time(30_000), || time(300_000)));
        }
        let line = format!("scale repository {correlation}");
        if is_wanted(&line) {
            let [small, large] = [50_000, 500_000].map(|rows| {
                let mut recipe = recipe(correlation);
                recipe.repository_rows = rows;
                Stream::new(&recipe, ROWS)
            });
            let time = |stream: &Stream| nanos_a_row(&stream.builder, stream.rows(), 0);
            show(&line, "ns", median_pair(7, || time(&small), || time(&large)));
            let set_up = |stream: &Stream| 1e3 * seconds(|| _ = stream.builder.build());
            show(
                &format!("{line}, set-up"),
                "ms",
                median_pair(7, || set_up(&small), || set_up(&large)),
            );
        }
    }
}
