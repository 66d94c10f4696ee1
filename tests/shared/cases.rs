use std::fs;

use serde_json::Value;
use topk_ids::ComponentKind;
use topk_ids_tests::{Probabilities, Workdir, assert_same, built_in};

use crate::{shared, workdir};

/// A folder with a case's files, and its arguments.
fn set_up(case: &Value) -> (Workdir, String) {
    let files = case["files"].as_object().unwrap().iter();
    let dir = files.fold(workdir(), |dir, (name, text)| dir.file(name, text.as_str().unwrap()));
    let words = case["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    (dir, shlex::try_join(words).unwrap())
}

/// Runs each case of a file with each of these sets of further flags.
fn check_run_cases(file: &str, variants: &[String]) {
    let cases = fs::read_to_string(shared("cases").join(file)).unwrap();
    assert!(!cases.is_empty() && !variants.is_empty());
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let (dir, arguments) = set_up(&case);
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
fn dominance_cases_with_every_method() {
    let methods = topk_ids_tests::synopses(topk_ids::Rank::Dominance).into_iter();
    // Some of these windows have too many worlds to list.
    let flags = methods.filter(|name| name != "oracle").map(|name| format!("--synopsis {name}"));
    check_run_cases("dominance.jsonl", &flags.chain([String::new()]).collect::<Vec<_>>());
}

#[test]
fn input_cases() {
    check_run_cases("inputs.jsonl", &[String::new()]);
}

#[test]
fn lars_cases() {
    let cases = fs::read_to_string(shared("cases/lars.jsonl")).unwrap();
    assert!(!cases.is_empty());
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let (dir, arguments) = set_up(&case);
        let found = dir.run(&format!("{arguments} --format jsonl")).ok().records();
        assert_eq!(Value::from(found), case["expected"], "{}", case["name"]);
    }
}
