use std::fs::{self, File};

use flate2::read::GzDecoder;
use topk_ids_tests::checkout;

use crate::{shared, workdir};

#[test]
fn the_worst_hours_of_the_docs_are_those_that_all_pairs_give() {
    let path = shared("data/streams/beijing_dongsi.csv.gz");
    let mut file = csv::Reader::from_reader(GzDecoder::new(File::open(&path).unwrap()));
    let header = file.headers().unwrap().clone();
    let columns = ["PM2.5", "PM10", "SO2", "NO2", "CO"]
        .map(|name| header.iter().position(|it| it == name).unwrap());
    let cells =
        |record: csv::StringRecord| columns.iter().map(|&at| record[at].parse().ok()).collect();
    let hours: Vec<Option<Vec<f64>>> =
        file.records().map(|record| cells(record.unwrap())).collect();
    let year = (1..).zip(&hours).skip(hours.len() - 365 * 24);
    let year: Vec<(u64, _)> =
        year.filter_map(|(row, cells)| Some((row, cells.as_ref()?))).collect();
    let count = |own: &Vec<f64>| {
        year.iter()
            .filter(|(_, other)| *other != own && own.iter().zip(*other).all(|(a, b)| a >= b))
            .count()
    };
    let mut counts: Vec<_> = year.iter().map(|(row, cells)| (count(cells), *row)).collect();
    counts.sort_unstable();
    assert_eq!(counts.last().unwrap().0, 7917);

    let page = fs::read_to_string(checkout().join("docs/dominance.md")).unwrap();
    let flags =
        page.lines().find_map(|line| line.strip_prefix("topk-ids run beijing_dongsi.csv.gz"));
    let path = shlex::try_quote(path.to_str().unwrap()).unwrap();
    let outcome = workdir().run(&format!("run {path} {} --format jsonl", flags.unwrap())).ok();
    let expected = counts.iter().rev().take(3).map(|&(count, row)| (row, count as f64));
    assert_eq!(outcome.answers("score")[0], expected.collect());
}
