//! `--live` and `--report`.

mod live;
mod report;

use topk_ids_tests::Workdir;

/// Every way in which reports fall due.
const WINDOWS: [&str; 9] = [
    "--window 40",
    "--window 40 --semantics u-kranks",
    "--window 40 --slide 7",
    "--window 6h --slide 2h",
    "--window 6h --rank-keys mean",
    "--window 20 --group-by sensor",
    "--window 20m --group-by sensor",
    "--window 20 --slide 7 --group-by sensor",
    "--window 6h --slide 6h --group-by sensor",
];

const RUN: &str = "run log.csv --key sensor --weights temperature -k 2";

fn greenhouse() -> Workdir {
    crate::workdir().file("log.csv", include_str!("../../../examples/simulated-greenhouse.csv"))
}
