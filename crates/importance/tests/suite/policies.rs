use proptest::prelude::*;
use proptest::sample::select;
use topk_ids_importance::Policy;

use crate::seeded;

#[test]
fn presets_are_the_papers_orders() {
    for (name, metrics) in [
        ("fifo", "expiry,generation"),
        ("fifo-dl", "relevance,expiry,generation"),
        ("lfu", "rule-frequency,query-frequency,generation"),
        ("lru", "rule-recency,query-recency,generation"),
        (" - fifo , trust( CO(GT), raw )", "-expiry,-generation,trust(CO(GT), raw)"),
    ] {
        assert_eq!(name.parse::<Policy>().unwrap().to_string(), metrics);
    }
}

#[test]
fn an_error_gives_its_place_and_a_remedy() {
    for (text, column, problem) in [
        ("", 1, "a name is missing"),
        ("lru,", 5, "a name is missing"),
        ("trust(é), lur", 11, "nothing is named \"lur\"; choose from fifo, lfu"),
        ("lru fifo", 5, "put a comma"),
        ("lru)", 4, "put a comma"),
        ("trust(a(b)", 6, "not closed"),
        ("-trust()", 2, "write trust(COL)"),
        ("origin(a,,b)", 1, "lacks a name"),
        ("fifo(3)", 1, "takes no argument"),
        (&["lru"; 11].join(","), 41, "more than 32"),
    ] {
        let error = text.parse::<Policy>().unwrap_err();
        assert!(error.column == column && error.problem.contains(problem), "{text}: {error}");
    }
}

fn items() -> impl Strategy<Value = String> {
    let names: Vec<_> = Policy::names().map(|entry| entry.0).collect();
    (select(&["", "-"]), select(names), select(&["a", "CO(GT)", "é b", "a,b"])).prop_map(
        |(sign, name, argument)| match name {
            "trust" | "origin" => format!("{sign}{name}({argument})"),
            _ => format!("{sign}{name}"),
        },
    )
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_policy_is_its_items_in_order_and_reads_back(items in prop::collection::vec(items(), 1..8)) {
        let printed = |text: &str| text.parse::<Policy>().unwrap().to_string();
        let whole = printed(&items.join(" , "));
        prop_assert_eq!(&whole, &items.iter().map(|item| printed(item)).collect::<Vec<_>>().join(","));
        prop_assert_eq!(printed(&whole), whole);
    }

    #[test]
    fn any_text_reads_back_or_is_refused_at_a_place_in_it(
        pieces in prop::collection::vec(prop_oneof![items(), "[(), é\\-\n]", "\\PC"], 0..6),
    ) {
        let text = pieces.concat();
        match text.parse::<Policy>().map(|policy| policy.to_string()) {
            Ok(printed) => prop_assert_eq!(printed.parse::<Policy>().unwrap().to_string(), printed),
            Err(error) => prop_assert!((1..=text.chars().count() + 1).contains(&error.column)),
        }
    }
}
