//! The flag, its fields, its refusals, and the summary's advice.

use serde_json::json;
use topk_ids_tests::Workdir;

use crate::workdir;

/// Its four worlds rank the rows 123 (0.24), 132 (0.16), 231 (0.36) and 321 (0.24).
fn three_rows() -> Workdir {
    let rows = "{\"x\":[[100,0.4],[70,0.6]]}\n{\"x\":[[92,0.6],[80,0.4]]}\n{\"x\":85}\n";
    workdir().file("s.jsonl", rows)
}

/// Rows that all have the same 40 equally likely scores.
fn alike(rows: usize) -> Workdir {
    let scores: Vec<_> = (0..40).map(|score| json!([score, 0.025])).collect();
    workdir().file("s.jsonl", format!("{}\n", json!({"x": scores})).repeat(rows))
}

#[test]
fn each_semantics_adds_its_own_fields() {
    let dir = three_rows();
    for (semantics, row, p, added) in [
        ("pk-topk", 2, 0.84, json!({})),
        ("expected-rank", 2, 0.84, json!({"expected_rank": 0.8})),
        ("u-topk", 2, 0.84, json!({"rank": 1, "p_list": 0.36})),
        ("u-kranks", 1, 0.4, json!({"rank": 1, "p_rank": 0.4})),
    ] {
        let flags = format!("-k 2 --semantics {semantics} --emit final --format jsonl");
        let mut first =
            dir.run(&format!("run s.jsonl {flags}")).ok().records()[0]["answers"][0].take();
        assert_eq!((&first["row"], &first["p"]), (&json!(row), &json!(p)), "{semantics}");
        let common = ["row", "p", "score", "low", "high", "imputed"];
        first.as_object_mut().unwrap().retain(|name, _| !common.contains(&&**name));
        assert_eq!(first, added);
    }
}

#[test]
fn a_row_leaves_once_and_enters_for_each_of_its_ranks() {
    let csv = three_rows().run("run s.jsonl -k 3 --semantics u-kranks").ok().stdout;
    assert!(csv.starts_with("t,event,row,p,score,low,high,rank,p_rank,imputed\n"), "{csv}");
    let last = csv.lines().filter(|line| line.starts_with("3,")).map(|line| {
        let fields: Vec<_> = line.split(',').collect();
        [1, 2, 7, 8].map(|column| fields[column]).join(" ")
    });
    assert_eq!(
        last.collect::<Vec<_>>(),
        ["leave 1  ", "leave 2  ", "enter 1 1 0.4", "enter 3 2 0.52", "enter 1 3 0.6"]
    );
}

#[test]
fn what_belongs_to_pt_k_is_refused_before_any_row_is_read() {
    let run = |flags| workdir().run(&format!("run absent.csv --semantics u-kranks {flags}"));
    run("--alpha 0.5").fails(2, &["--alpha cannot be used with u-kranks", "leave it out"]);
    run("--pruners top").fails(2, &["--pruners cannot be used with u-kranks"]);
    for flags in ["--synopsis tdl", "--synopsis ptk", "--method zero+topk"] {
        run(flags).fails(2, &["answers only pt-k", "use the synopsis lazy"]);
    }
    three_rows().run("run s.jsonl --semantics u-kranks --pruners none").ok();
    workdir().run("run - --semantics best").fails(2, &["choose from pt-k, pk-topk"]);
}

#[test]
fn u_topk_refuses_a_window_that_is_past_its_limit() {
    let dir = alike(30);
    let run = |k| dir.run(&format!("run s.jsonl -k {k} --semantics u-topk --emit final"));
    run(2).ok();
    run(5).fails(1, &["no answer at row 30", "100000 partial lists", "smaller k", "u-kranks"]);
}

#[test]
fn a_config_carries_the_semantics_and_the_flag_wins() {
    let dir = three_rows();
    let config = |flags| dir.run(&format!("run -k 2 {flags} --print-config")).ok().stdout;
    let (default, u_topk) = (config(""), config("--semantics u-topk"));
    assert!(u_topk.contains("semantics: \"u-topk\""), "{u_topk}");
    let dir = dir.file("default.ron", default).file("u-topk.ron", u_topk);
    let run = |flags| dir.run(&format!("run s.jsonl {flags}")).ok().stdout;
    assert_eq!(run("--config u-topk.ron"), run("-k 2 --semantics u-topk"));
    assert_eq!(run("--config default.ron --semantics u-topk"), run("-k 2 --semantics u-topk"));
}

#[test]
fn the_summary_names_the_remedy_for_short_answers() {
    let dir = alike(60);
    let run = |flags| dir.run(&format!("run s.jsonl -k 4 --window 20 {flags}")).ok();
    for flags in ["--emit changes", "--emit every"] {
        run(flags).says(&["100% of full windows", "--semantics pk-topk", "lower --alpha"]);
    }
    run("--emit final").says(&["the last answer has fewer", "--semantics pk-topk"]);
    for flags in ["--alpha 0.1", "--semantics pk-topk"] {
        assert!(!run(flags).stderr.contains("few answers"), "{flags}");
    }
}
