#![cfg(unix)]

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;

use flate2::read::GzDecoder;
use topk_ids_tests::{Outcome, checkout};

use crate::{shared, workdir};

#[test]
fn the_task_of_the_docs_prints_the_hours_that_a_scan_finds() {
    let page = fs::read_to_string(checkout().join("docs/watch.md")).unwrap();
    let task = page.split_once("## A worked task").unwrap().1;
    let block = |fence| task.split_once(fence).unwrap().1.split_once("```").unwrap().0;
    let (dir, log) = (workdir(), shared("data/streams/beijing_dongsi.csv.gz"));
    symlink(&log, dir.path().join("beijing_dongsi.csv.gz")).unwrap();
    let script = block("```sh\n").replace("topk-ids", "\"$0\"");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).arg(dir.command("").get_program()).current_dir(dir.path());
    let printed = Outcome::of(&mut shell).ok().stdout;
    assert_eq!(printed, block("```text\n"));

    let mut file = csv::Reader::from_reader(GzDecoder::new(File::open(log).unwrap()));
    let pm: Vec<f64> =
        file.records().map(|row| row.unwrap()[5].parse().unwrap_or(f64::NAN)).collect();
    let ends_spell = |hour: usize| pm[hour - 47..=hour].iter().all(|&pm| pm > 150.0);
    let cleared =
        (49..pm.len()).filter(|&hour| pm[hour] <= 35.0 && (hour - 2..=hour).any(ends_spell));
    let times = printed.lines().skip(1).map(|line| line.split(',').next().unwrap());
    assert_eq!(
        times.collect::<Vec<_>>(),
        cleared.map(|hour| (hour + 1).to_string()).collect::<Vec<_>>()
    );
}
