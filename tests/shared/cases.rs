use std::fs;

use serde_json::Value;
use topk_ids::ComponentKind;
use topk_ids_tests::{Probabilities, assert_same, built_in};

use crate::{shared, workdir};

/// Runs each case of a file with each of these sets of further flags.
fn check_run_cases(file: &str, variants: &[String]) {
    let cases = fs::read_to_string(shared("cases").join(file)).unwrap();
    assert!(!cases.is_empty() && !variants.is_empty());
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let files = case["files"].as_object().unwrap().iter();
        let dir = files.fold(workdir(), |dir, (name, text)| dir.file(name, text.as_str().unwrap()));
        let arguments = shlex::try_join(
            case["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()),
        )
        .unwrap();
        let expected: Vec<Probabilities> =
            serde_json::from_value(case["expected"].clone()).unwrap();
        for flags in variants {
            let outcome = dir.run(&format!("{arguments} --emit every --format jsonl {flags}")).ok();
            let found = outcome.answers(case["field"].as_str().unwrap());
            assert_eq!(found.len(), expected.len(), "{} {flags}", case["name"]);
            for (t, (found, expected)) in (1..).zip(found.iter().zip(&expected)) {
                assert_same(found, expected, &format!("{} {flags}, t={t}", case["name"]));
            }
        }
    }
}

#[test]
fn ranking_cases_with_every_index_and_synopsis() {
    let mut variants = Vec::new();
    for synopsis in built_in(ComponentKind::Synopsis) {
        variants.extend(
            built_in(ComponentKind::Index)
                .iter()
                .map(|index| format!("--synopsis {synopsis} --index {index}")),
        );
    }
    check_run_cases("ranking.jsonl", &variants);
}

#[test]
fn semantics_cases_with_every_synopsis_that_answers_them() {
    let variants = ["", "--synopsis recompute", "--synopsis oracle"].map(str::to_owned);
    check_run_cases("semantics.jsonl", &variants);
}

#[test]
fn input_cases() {
    check_run_cases("inputs.jsonl", &[String::new()]);
}
