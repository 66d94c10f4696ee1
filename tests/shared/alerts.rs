use std::collections::BTreeSet;
use std::fs::{self, File};

use flate2::read::GzDecoder;
use topk_ids_tests::checkout;

use crate::{shared, workdir};

const STATIONS: [&str; 3] = ["Changping", "Dongsi", "Huairou"];

#[test]
fn the_smog_alert_of_the_docs_starts_where_a_scan_finds_it() {
    let paths = STATIONS
        .map(|name| shared(&format!("data/streams/beijing_{}.csv.gz", name.to_lowercase())));
    let readings = paths.each_ref().map(|path| {
        let mut file = csv::Reader::from_reader(GzDecoder::new(File::open(path).unwrap()));
        let column = file.headers().unwrap().iter().position(|name| name == "PM2.5").unwrap();
        let reading = |record: csv::Result<csv::StringRecord>| record.unwrap()[column].parse();
        file.records().map(|record| reading(record).unwrap_or(0.0)).collect::<Vec<f64>>()
    });
    let (mut expected, mut worst, mut hours) = (BTreeSet::new(), None, 0);
    for hour in 0..readings[0].len() {
        let levels = readings.each_ref().map(|station| station[hour]);
        // Of equals, `max_by` takes the last, which is the newest row.
        let highest = (0..3).max_by(|&a, &b| levels[a].total_cmp(&levels[b]));
        let now = highest.filter(|&station| levels[station] > 300.0);
        (worst, hours) = (now, if now == worst { hours + 1 } else { 1 });
        expected
            .extend(now.filter(|_| hours == 13).map(|at| (3 * (hour as u64 + 1), STATIONS[at])));
    }

    let page = fs::read_to_string(checkout().join("docs/alerts.md")).unwrap();
    let flags = page.lines().find_map(|line| line.strip_prefix("topk-ids run beijing_*.csv.gz"));
    let files = shlex::try_join(paths.iter().map(|path| path.to_str().unwrap())).unwrap();
    let records =
        workdir().run(&format!("run {files} {} --format jsonl", flags.unwrap())).ok().records();
    let starts = records.iter().filter(|record| record["event"] == "start");
    let found = starts.map(|it| (it["t"].as_u64().unwrap(), it["bindings"]["K"].as_str().unwrap()));
    assert_eq!(found.collect::<BTreeSet<_>>(), expected);
    assert_eq!(expected.len(), 16);
}
