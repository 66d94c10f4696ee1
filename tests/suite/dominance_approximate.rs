use topk_ids_tests::Workdir;

use crate::workdir;

const RUN: &str = "run log --rank dominance --window 400 -k 5 --emit every --format jsonl";
const SAYS: &str = "approximate: a better row may be missing";

/// Rows that are scattered over a cube.
fn scattered() -> Workdir {
    let rows = (1..1200_u64).map(|t| [1009, 1013, 1019].map(|p| t.pow(3) % p));
    let lines: String = rows.map(|[a, b, c]| format!("{a},{b},{c}\n")).collect();
    workdir().file("log", format!("a,b,c\n{lines}"))
}

#[test]
fn a_list_is_short_for_options_of_ada_and_the_summary_warns_of_both() {
    let dir = scattered();
    for (list, options) in [
        ("ahba", "ahba: (epsilon: 0.01, delta: 0.05)"),
        ("ahba(epsilon: 0.5, seed: 2), amsa", "ahba: (epsilon: 0.5, seed: 2), amsa: true"),
        ("amsa", "amsa: true"),
        ("tsa", "tsa: true"),
    ] {
        let short = dir.run(&format!("{RUN} --approximate '{list}'")).ok().says(&[SAYS]);
        let long = dir.run(&format!("{RUN} --synopsis 'ada({options})'")).ok().says(&[SAYS]);
        assert!(short.stdout == long.stdout, "{list}");
    }
}

#[test]
fn a_loose_bound_misses_rows_and_reports_true_counts() {
    let dir = scattered();
    let exact = dir.run(&format!("{RUN} --synopsis ada")).ok();
    assert!(!exact.stderr.contains("approximate"), "{}", exact.stderr);
    let loose = dir.run(&format!("{RUN} --approximate 'ahba(epsilon: 0.9),amsa'")).ok();
    let (exact, loose) = (exact.answers("score"), loose.answers("score"));
    assert!(exact != loose && exact.len() == loose.len());
    for (exact, loose) in exact.iter().zip(&loose) {
        assert_eq!(exact.len(), loose.len());
        assert!(loose.iter().all(|(row, score)| exact.get(row).is_none_or(|it| it == score)));
    }
}

#[test]
fn a_config_keeps_the_list() {
    let dir = workdir().file("log", "a,b\n1,2\n3,4\n");
    let flags = "--rank dominance --approximate 'ahba(epsilon: 0.1, delta: 0.2),tsa'";
    let config = dir.run(&format!("run --print-config {flags}")).ok().stdout;
    dir.file("config.ron", config).run("run log --config config.ron").ok().says(&[SAYS]);
}

#[test]
fn a_bad_list_is_refused() {
    let dir = workdir().file("log", "a,b\n1,2\n3,4\n");
    dir.run("run log --approximate tsa").fails(2, &["--approximate is only for", "dominance"]);
    for (flags, problem) in [
        ("fast", "--approximate must be a list of ahba"),
        ("'tsa(buckets: 3)'", "--approximate must be a list of ahba"),
        ("tsa,tsa", "tsa twice"),
        ("'ahba(epsilon: 2)'", "the epsilon of ahba is 2"),
        ("'ahba(eps: 0.1)'", "epsilon"),
        ("tsa --synopsis eva", "leave the synopsis out"),
    ] {
        dir.run(&format!("{RUN} --approximate {flags}")).fails(2, &[problem]);
    }
}
