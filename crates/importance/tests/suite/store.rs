//! The plain twin keeps each datum's whole history in a list, and scans it for the least.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::{option, sample::select};
use topk_ids_importance::{Datum, Participation, Policy, Store};

use crate::seeded;

#[derive(Clone, Debug)]
struct Fact {
    arrival: u64,
    generation: i8,
    expiry: Option<i8>,
    is_relevant: bool,
    trust: Option<f64>,
    origin: &'static str,
    uses: Vec<(Participation, i64)>,
}

impl Datum for Fact {
    fn arrival(&self) -> u64 {
        self.arrival
    }

    fn generation(&self) -> i128 {
        self.generation.into()
    }

    fn expiry(&self) -> Option<i128> {
        self.expiry.map(i128::from)
    }

    fn is_relevant(&self) -> bool {
        self.is_relevant
    }

    fn cell(&self, column: &str) -> Option<f64> {
        self.trust.filter(|_| column == "q")
    }

    fn is_from(&self, origin: &str) -> bool {
        self.origin == origin
    }
}

#[rustfmt::skip]
const METRICS: &[&str] = &[
    "arrival", "generation", "expiry", "query-frequency", "query-recency", "rule-frequency",
    "rule-recency", "relevance", "trust(q)", "origin(b,a)", "likely", "odd",
];

fn prospect(arrival: u64) -> f64 {
    (arrival % 3) as f64 - 1.0
}

/// `None` is less than any number.
fn measure(fact: &Fact, metric: &str) -> Option<f64> {
    let part = if metric.starts_with("rule") { Participation::Rule } else { Participation::Query };
    let uses = fact.uses.iter().filter(|it| it.0 == part).map(|it| it.1 as f64);
    Some(match metric {
        "arrival" => fact.arrival as f64,
        "generation" => fact.generation.into(),
        "expiry" => fact.expiry.map_or(f64::INFINITY, f64::from),
        "query-frequency" | "rule-frequency" => uses.count() as f64,
        "query-recency" | "rule-recency" => uses.fold(f64::NEG_INFINITY, f64::max),
        "relevance" => fact.is_relevant.into(),
        "trust(q)" => fact.trust.filter(|trust| !trust.is_nan())?,
        "origin(b,a)" => ["c", "a", "b"].iter().position(|it| *it == fact.origin)? as f64,
        "likely" => prospect(fact.arrival),
        _ => (fact.arrival % 2) as f64,
    })
}

fn evict_by_scan(facts: &mut Vec<Fact>, policy: &[(bool, &str)]) -> u64 {
    let vector = |fact: &Fact| {
        let signed = |&(is_reversed, metric): &(bool, &str)| {
            measure(fact, metric).map(|value| if is_reversed { -value } else { value })
        };
        (policy.iter().map(signed).collect::<Vec<_>>(), fact.arrival)
    };
    let order = |a: &usize, b: &usize| vector(&facts[*a]).partial_cmp(&vector(&facts[*b])).unwrap();
    let least = (0..facts.len()).min_by(order).unwrap();
    facts.remove(least).arrival
}

fn facts() -> impl Strategy<Value = Fact> {
    let trust = option::of(select(&[-2.5, -1e-300, -0.0, 0.0, 0.5, 1e300, f64::NAN]));
    (-2..3_i8, option::of(-2..3_i8), any::<bool>(), trust, select(&["a", "b", "c"])).prop_map(
        |(generation, expiry, is_relevant, trust, origin)| Fact {
            arrival: 0,
            generation,
            expiry,
            is_relevant,
            trust,
            origin,
            uses: Vec::new(),
        },
    )
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn it_evicts_what_a_scan_evicts(
        policy in prop::collection::vec((prop::bool::weighted(0.3), select(METRICS)), 1..5),
        budget in 1..8_usize,
        steps in prop::collection::vec(
            (facts(), prop::collection::vec((0..8_u64, any::<bool>(), -3..9_i64), 0..4), 0..30_u64),
            10..40,
        ),
    ) {
        let text: Vec<_> = policy.iter().map(|it| format!("{}{}", if it.0 { "-" } else { "" }, it.1)).collect();
        let parsed = Policy::parse_with(&text.join(","), |name, _| {
            (name == "odd").then(|| Ok(Arc::new(|it: &dyn Datum| (it.arrival() % 2) as f64) as _))
        });
        let (mut store, mut plain) = (Store::new(budget, parsed.unwrap()), Vec::new());
        for (arrival, (fact, uses, expired)) in (100..).zip(steps) {
            plain.push(Fact { arrival, ..fact });
            store.insert(plain.last().unwrap(), arrival);
            for (back, is_rule, now) in uses {
                let part = if is_rule { Participation::Rule } else { Participation::Query };
                store.participate(arrival - back, part, now);
                plain.iter_mut().filter(|it| it.arrival == arrival - back).for_each(|it| it.uses.push((part, now)));
            }
            let gone = plain.extract_if(.., |it| it.arrival == arrival - expired).next();
            prop_assert_eq!(store.remove(arrival - expired), gone.map(|it| it.arrival));
            if expired % 5 == 0 {
                let mut anew = Store::new(budget, store.policy().clone());
                plain.iter().for_each(|fact| anew.insert(fact, fact.arrival));
                store.priorities().for_each(|(arrival, priority)| anew.restore(arrival, priority.clone()));
                store = anew;
            }
            let expected = (plain.len() > budget).then(|| evict_by_scan(&mut plain, &policy));
            prop_assert_eq!(store.evict_with(prospect), expected.map(|arrival| (arrival, arrival)));
        }
    }
}
