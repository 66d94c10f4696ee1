//! A thousand groups, on one thread and on two.

use topk_ids::Row;
use topk_ids_datagen::Correlation;

use crate::stream::{Stream, recipe};
use crate::timing::{Filter, median_pair, nanos_a_row};

const ROWS: usize = 1_000_000;
const GROUPS: usize = 1000;

pub(crate) fn compare(is_wanted: &Filter<'_>) {
    let names: Vec<_> = (0..GROUPS).map(|group| format!("sensor {group}")).collect();
    for correlation in Correlation::ALL {
        let line = format!("groups {correlation}");
        if !is_wanted(&line) {
            continue;
        }
        let stream = Stream::new(&recipe(correlation), ROWS);
        let time = |threads: usize| {
            let grouped = |(at, cells): (usize, _)| Row::new(cells).group(&*names[at % GROUPS]);
            let builder = stream.builder.clone().threads(threads);
            nanos_a_row(&builder, stream.rows().enumerate().map(grouped), 0)
        };
        let [one, two] = median_pair(7, || time(1), || time(2));
        println!("{line:<44} one thread {one:5.0} ns ÷ two {two:5.0} ns = {:.2}", one / two);
    }
}
