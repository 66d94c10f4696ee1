//! The components work with groups, threads, checkpoints and dominance.

use std::fs;
use std::process::Command;

const LOG: &str = include_str!("../../simulated-greenhouse.csv");

/// Each choice of this crate's components, beside built-in ones that must give the same answers.
const TWINS: [(&str, &str); 5] = [
    ("--imputer recent --synopsis shortlist", "--imputer recent"),
    ("--imputer recent --synopsis tdl --pruners cantelli", "--imputer recent"),
    ("--imputer dd --index grid", "--imputer dd"),
    ("--imputer recent --rank dominance --synopsis pairs", "--imputer recent --rank dominance"),
    ("--imputer dd --rank dominance --index grid", "--imputer dd --rank dominance"),
];

/// The changes among the first so many `lines` of the log, in a folder of the `test`'s own.
fn changes(test: &str, lines: usize, flags: &str) -> Vec<String> {
    let folder = format!("{}/{test}", env!("CARGO_TARGET_TMPDIR"));
    fs::create_dir_all(&folder).unwrap();
    fs::write(
        format!("{folder}/log.csv"),
        LOG.split_inclusive('\n').take(lines).collect::<String>(),
    )
    .unwrap();
    fs::write(format!("{folder}/rules.txt"), "humidity [0, 2] -> temperature [0, 3]").unwrap();
    let run = format!(
        "run log.csv --rules rules.txt --warmup 100 --window 40 -k 3 --format jsonl {flags}"
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_topk-ids-plugin"));
    let output = command.args(run.split_whitespace()).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{run}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn groups_on_two_threads_get_the_answers_of_built_in_components() {
    for (own, built_in) in TWINS {
        let expected =
            changes("groups", usize::MAX, &format!("{built_in} --group-by sensor --threads 1"));
        assert!(expected.len() > 100);
        assert_eq!(
            changes("groups", usize::MAX, &format!("{own} --group-by sensor --threads 2")),
            expected,
            "{own}"
        );
    }
}

#[test]
fn a_run_goes_on_from_its_checkpoint() {
    for (own, built_in) in TWINS {
        _ = fs::remove_file(concat!(env!("CARGO_TARGET_TMPDIR"), "/checkpoint/state"));
        let resumed = format!("{own} --key sensor --checkpoint state");
        let parts = [300, usize::MAX].map(|lines| changes("checkpoint", lines, &resumed));
        assert!(parts.iter().all(|part| !part.is_empty()));
        assert_eq!(
            parts.concat(),
            changes("checkpoint", usize::MAX, &format!("{built_in} --key sensor")),
            "{own}"
        );
    }
}
