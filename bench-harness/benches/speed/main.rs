//! The cost of a row in memory, as ratios within one run. An argument picks the lines that contain it.

mod groups;
mod hard;
mod latency;
mod scale;
mod stream;
mod table7;
mod timing;

fn main() {
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with("--")).unwrap_or_default();
    let is_wanted = |line: &str| line.contains(&wanted);
    table7::compare(&is_wanted);
    hard::compare(&is_wanted);
    scale::compare(&is_wanted);
    groups::compare(&is_wanted);
    latency::measure(&is_wanted);
}
