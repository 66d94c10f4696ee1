//! `topk-ids watch --provenance` in each format.

use crate::workdir;

fn watch(arguments: &str) -> String {
    let facts = "2 tram(i1,p1)\n2 tram(i2,p1)\n8 tram(i3,p1)\n11 bus(i4,p1)\n";
    workdir().file("facts.txt", facts).run(&format!("watch {arguments}")).ok().stdout
}

#[test]
fn each_format_has_the_intervals_without_and_with_counts() {
    let query = "facts.txt --query '[time 9] (bus(_,P) and sometime tram(_,P))'";
    for (flags, expected) in [
        ("--format table --provenance", " t  P   provenance\n11  p1  [2,11] [8,11]\n"),
        ("--format csv --provenance=counts", "t,P,provenance\n11,p1,\"[2,11]x2 [8,11]\"\n"),
        (
            "--provenance",
            r#"{"t":11,"bindings":[{"P":"p1","provenance":[{"from":2,"to":11},{"from":8,"to":11}]}]}"#,
        ),
        (
            "--provenance=counts",
            r#"{"t":11,"bindings":[{"P":"p1","provenance":[{"from":2,"to":11,"count":2},{"from":8,"to":11,"count":1}]}]}"#,
        ),
    ] {
        assert_eq!(watch(&format!("{flags} {query}")).trim_end(), expected.trim_end());
    }
}

#[test]
fn intervals_change_while_a_result_goes_on_holding() {
    let printed =
        watch("facts.txt --query '[time 7] sometime tram(_,_)' --provenance --format csv");
    let expected =
        "7,\"[2,2]\"\n8,\"[2,2] [8,8]\"\n9,\"[2,2] [8,8]\"\n10,\"[8,8]\"\n11,\"[8,8]\"\n";
    assert!(printed.ends_with(expected), "{printed}");
}

#[test]
fn a_result_that_needs_no_fact_has_no_time() {
    assert_eq!(
        watch("facts.txt --query 'not bus(_,_)' --at 5 --provenance").trim_end(),
        r#"{"t":5,"bindings":[{"provenance":[{"from":null,"to":null}]}]}"#
    );
}

#[test]
fn a_budget_is_refused_since_evicted_facts_would_be_listed() {
    let outcome = workdir().run("watch - --query a --provenance --budget 5");
    outcome.fails(2, &["--provenance", "cannot be used with", "--budget"]);
}
