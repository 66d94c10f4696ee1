//! Flags, output formats and streaming.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};
use topk_ids::ComponentKind;
use topk_ids_tests::{Probabilities, built_in};

use crate::{PAPER_RUN, paper, workdir};

#[test]
fn the_papers_example_with_each_synopsis() {
    let expected: [&[(u64, f64)]; 5] = [
        &[(1, 1.0)],
        &[(1, 1.0), (2, 1.0)],
        &[(2, 1.0), (3, 1.0)],
        &[(2, 1.0), (3, 0.5), (4, 0.5)],
        &[(3, 0.5), (4, 0.5), (5, 1.0)],
    ];
    for synopsis in built_in(ComponentKind::Synopsis) {
        let outcome = paper()
            .run(&format!(
                "{PAPER_RUN} --alpha 0 --emit every --format jsonl --synopsis {synopsis}"
            ))
            .ok();
        assert_eq!(
            outcome.answers("p"),
            expected.map(|answer| Probabilities::from_iter(answer.iter().copied()))
        );
    }
}

#[test]
fn changes_show_what_was_imputed() {
    let records = paper().run(&format!("{PAPER_RUN} --alpha 0.8 --format jsonl")).ok().records();
    let imputed = json!({"B": {"mean": 0.533333333333, "low": 0.5, "high": 0.6}, "C": {"mean": 0.725, "low": 0.5, "high": 0.8}});
    let last = [
        json!({"t": 5, "event": "leave", "row": 2}),
        json!({"t": 5, "event": "enter", "row": 5, "p": 1.0, "score": 1.85833333333, "low": 1.6, "high": 2.0, "imputed": imputed}),
    ];
    assert_eq!(records[records.len() - 2..], last);
}

#[test]
fn time_key_and_shown_columns_are_echoed() {
    let dir = workdir().file(
        "log.csv",
        "when,probe,row,v\n2026-01-02 03:04,a,x,1\n2026-01-02 03:05,b,\"y, z\",2\n",
    );
    let run = |flags| dir.run(&format!("run log.csv -k 1 --key probe --show row {flags}")).ok();
    assert_eq!(
        run("").stdout,
        "t,event,row,p,score,low,high,time,key,show.row,imputed\n\
         1,enter,1,1.0,1.0,1.0,1.0,2026-01-02 03:04,a,x,\n\
         2,leave,1,,,,,2026-01-02 03:04,a,x,\n\
         2,enter,2,1.0,2.0,2.0,2.0,2026-01-02 03:05,b,\"y, z\",\n"
    );
    let answer = json!({"row": 2, "p": 1.0, "score": 2.0, "low": 2.0, "high": 2.0, "time": "2026-01-02 03:05", "key": "b", "show": {"row": "y, z"}});
    assert_eq!(
        run("--emit final --format jsonl").records(),
        [json!({"t": 2, "answers": [answer]})]
    );
}

#[test]
fn users_text_stays_text() {
    let dir = workdir().file("log.csv", "probe,note,v\n=1+1,-5,1\n\u{1b}[2J,@x,2\n");
    let csv = dir.run("run log.csv --key probe --show note --weights v").ok();
    assert!(csv.stdout.contains(",'=1+1,-5,") && csv.stdout.contains(",'@x,"), "{}", csv.stdout);
    let table = dir.run("run log.csv --key probe --weights v --format table").ok();
    assert!([csv.stdout, csv.stderr, table.stdout].iter().all(|text| !text.contains('\u{1b}')));
}

#[test]
fn a_feed_is_answered_row_by_row() {
    let dir = workdir();
    let mut child = dir.command("run - -k 1 --format jsonl").spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    for (sent, replies) in [("v\n5\n", 1), ("7\r", 2), ("\n9\n", 2)] {
        input.write_all(sent.as_bytes()).unwrap();
        let last = output.by_ref().take(replies).last().unwrap().unwrap();
        assert!(last.contains("enter"), "{last}");
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_output_ends_the_run_quietly() {
    let rows: String = (0..50_000).map(|n| format!("{n}.5\n")).collect();
    let dir = workdir().file("log.csv", format!("v\n{rows}"));
    let mut child = dir.command("run log.csv").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn a_printed_config_gives_the_same_run_and_flags_win() {
    let flags = format!(
        "{PAPER_RUN} --alpha 0.2 --weights A=2,B,C=-0.5 --scale minmax --missing -9,A=7 --emit every --format jsonl"
    );
    let dir = paper();
    let config = dir.run(&format!("{flags} --print-config")).ok().stdout;
    let dir = dir.file("c.ron", &config);
    assert_eq!(dir.run("run --config c.ron --print-config").ok().stdout, config);
    assert_eq!(dir.run("run stream.csv --config c.ron").ok().stdout, dir.run(&flags).ok().stdout);
    assert_eq!(dir.run("run stream.csv --config c.ron --emit final").ok().records().len(), 1);
}

#[test]
fn stats_count_rows() {
    let dir = paper();
    dir.run(&format!("{PAPER_RUN} --stats s.json --max-instances 3")).ok().says(&[
        "5 rows",
        "3 in 2 rows",
        "1 row to 3 instances",
    ]);
    let stats: Value = serde_json::from_str(&dir.read("s.json")).unwrap();
    let counters = ["rows", "rows_incomplete", "rows_imputed", "rows_reduced"]
        .map(|name| stats[name].as_u64().unwrap());
    assert_eq!(counters, [5, 2, 2, 1]);
    assert!(stats["pruned"].is_object() && stats["seconds"].is_f64());
}

#[test]
fn a_warm_up_stands_in_for_the_repository_and_is_ranked() {
    let dir = workdir()
        .file("log.csv", "a,b\n1,\n1,10\n5,50\n5,\n5,99\n")
        .file("rules.txt", "a [0, 0] -> b [0, 0]");
    let outcome = dir
        .run("run log.csv --rules rules.txt --warmup 3 --emit final --format jsonl")
        .ok()
        .says(&["first 3 rows"]);
    assert_eq!(
        outcome.answers("score"),
        [Probabilities::from([(1, 11.0), (2, 11.0), (3, 55.0), (4, 55.0), (5, 104.0)])]
    );
}

#[test]
fn generated_files_are_the_same_everywhere_and_run() {
    let dir = workdir();
    dir.run("gen --distribution anti-correlated --dims 3 --stream-rows 2 --seed 7 --out d").ok();
    assert_eq!(dir.read("d/stream.csv"), "A,B,C\n0.79829,,0.7446939\n0.5600874,,0.9690908\n");
    assert_eq!(dir.read("d/rules.txt").lines().last(), Some("A [0, 0.0001] -> C [0, 0.001]"));
    let scores = |stream| {
        dir.run(&format!("run d/{stream} --repository d/repository.csv --rules d/rules.txt --emit final --format jsonl")).ok().answers("score")
    };
    let (imputed, truth) = (scores("stream.csv"), scores("truth.csv"));
    assert!([1, 2].iter().all(|row| (imputed[0][row] - truth[0][row]).abs() <= 0.00005));
}

#[test]
fn a_scales_warm_up_does_not_show_the_imputer_later_rows() {
    let dir = workdir().file("log.csv", "a\n10\n11\nNA\n12\n500\n13\n");
    let answers = |scale| {
        dir.run(&format!("run log.csv -k 1 --alpha 0 --emit every --format jsonl --scale {scale}"))
            .ok()
            .answers("p")
    };
    assert_eq!(answers("minmax"), answers("none"));
}

#[test]
fn a_setting_with_no_effect_is_mentioned() {
    let flags = "--imputer last --synopsis recompute --pruners top";
    paper()
        .run(&format!("{PAPER_RUN} {flags}"))
        .ok()
        .says(&["--pruners has no effect", "--index have no effect"]);
}

#[test]
fn every_method_runs_and_pruners_are_counted() {
    let dir = paper();
    for method in built_in(ComponentKind::Method) {
        let outcome =
            dir.run(&format!("{PAPER_RUN} --method {method} --emit every --format jsonl")).ok();
        assert_eq!(outcome.answers("p")[1], Probabilities::from([(1, 1.0), (2, 1.0)]), "{method}");
    }
    dir.run("run stream.csv --repository repository.csv --rules rules.txt -k 1 --method topk-ids --pruners mid,top --stats s.json").ok();
    assert_eq!(
        serde_json::from_str::<Value>(&dir.read("s.json")).unwrap()["pruned"],
        json!({"mid": 4, "top": 0})
    );
}
