use std::io::{BufRead, BufReader, Write};

use topk_ids_tests::Outcome;

use crate::workdir;

fn watch(facts: impl AsRef<[u8]>, flags: &str) -> Outcome {
    workdir().file("facts.txt", facts).run(&format!("watch facts.txt {flags}"))
}

#[test]
fn values_stay_text_in_each_format() {
    let facts = "\u{feff}# readings\r\n\n1 p(\"=1+1\", -2.5).\r\n1 p(\"a,\u{1b}b\", 7) % late\n";
    let printed = |format| watch(facts, &format!("--query 'p(K,V)' --format {format}")).ok().stdout;
    let record = r#"{"t":1,"bindings":[{"K":"=1+1","V":-2.5},{"K":"a,\u001bb","V":7}]}"#;
    assert_eq!(printed("jsonl"), format!("{record}\n"));
    assert_eq!(printed("csv"), "t,K,V\n1,'=1+1,-2.5\n1,\"a,\\u{1b}b\",7\n");
    assert_eq!(printed("table"), "t  K          V\n1  =1+1       -2.5\n1  a,\\u{1b}b  7\n");
}

#[test]
fn the_timeline_ends_at_the_last_line_or_at_the_time_asked_for() {
    let times = |facts, flags| watch(facts, &format!("--format csv {flags}")).ok().stdout;
    assert_eq!(times("", "--query 'not a'"), "t\n0\n");
    assert_eq!(times("1 a\n3", "--query 'not a'"), "t\n0\n2\n3\n");
    assert_eq!(times("1 a", "--query '[time 8] sometime a' --at 9"), "t\n9\n");
    assert_eq!(times("1 a\n9 b", "--query 'sometime b' --at 1"), "t\n1\n");
    assert_eq!(
        times("0 a\n1000000000000 a", "--query '[time 1] sometime a'"),
        "t\n0\n1\n1000000000000\n"
    );
}

#[test]
fn a_budget_and_provenance_pass_over_silence() {
    let facts = "1700000000 a(1)\n1700000001 b(1)\n3400000000 b(1)\n";
    for query in [
        "b(X) and sometime a(X)",
        "h(X) :- a(X). b(X) and [rows 9] sometime h(X)",
        "h(X) :- [time 2] sometime a(X). b(X) and [rows 9] sometime h(X)",
        "h(X) :- [time 1] always (a(X) or b(X)). b(X) and sometime h(X)",
        "b(X) and [rows 9] always not c(X)",
        "b(X) and always (a(X) -> X > 0)",
    ] {
        for flags in ["", "--budget 9 --evict lru", "--provenance"] {
            let records = watch(facts, &format!("--query '{query}' {flags}")).ok().records();
            let times: Vec<_> = records.iter().map(|it| it["t"].as_u64().unwrap()).collect();
            assert_eq!(times, [1_700_000_001, 3_400_000_000], "{query} {flags}");
        }
    }
}

#[test]
fn a_bad_line_is_placed_and_what_was_decided_is_printed() {
    for (line, column, remedy) in [
        (&b" 4 a"[..], 2, "sort -s"),
        (b"a", 1, "a time point"),
        (b"6.5 a", 1, "whole"),
        (b"6 p(NW)", 5, "\"NW\""),
        (b"6 p(2013-03-01)", 9, "quotes"),
        (b"6 a b", 5, "one fact a line"),
        (b"6 p(\xff)", 5, "UTF-8"),
        (b"6 h", 3, "rename"),
        (&vec![b'6'; 2 << 20], 1, "1 MiB"),
    ] {
        let place = format!("facts.txt, line 3, column {column}:");
        for at in ["", "--at 1"] {
            let outcome = watch([b"1 a\n5 a\n", line].concat(), &format!("--query 'h :- a' {at}"));
            assert_eq!(outcome.fails(1, &[&place, remedy]).stdout, "{\"t\":1,\"bindings\":[{}]}\n");
        }
    }
    workdir().run("watch none.txt --query a").fails(1, &["none.txt", "check the path"]);
}

#[test]
fn a_query_that_cannot_be_watched_is_wrong_usage() {
    watch("", "--query 'a or'").fails(2, &["  a or\n      ^\n", "line 1, column 5"]);
    watch("", "--query '[time 10m] always a'").fails(2, &["no unit"]);
    watch("", "--query 'g :- a. h :- a'").fails(2, &["column 9", "second head"]);
}

#[test]
fn a_predicate_that_no_fact_has_is_named() {
    watch("1 bus(i1)", "--query 'buss or bus'")
        .ok()
        .says(&["no `buss` fact", "`bus` is 0 in the query and 1 in"]);
}

#[test]
fn a_pipe_gets_each_point_once_it_is_decided() {
    let dir = workdir();
    let mut child =
        dir.command("watch - --query 'a and [time 0, ahead 2] always not b'").spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    // Half a line does not hold back what is decided.
    for (text, time) in [("1 a\n4 a\n5 b\n9", 1), (" a\n12\n", 9)] {
        input.write_all(text.as_bytes()).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), format!("{{\"t\":{time},\"bindings\":[{{}}]}}"));
    }
    drop(input);
    assert!(lines.next().is_none() && child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_an_endless_answer() {
    let dir = workdir().file("facts.txt", "1000000000000 a");
    let mut child = dir.command("watch facts.txt --query 'not a'").spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}
