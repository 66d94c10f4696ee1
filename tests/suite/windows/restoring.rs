//! An engine that is saved and restored against one that is not.

use proptest::prelude::*;
use topk_ids::{ComponentKind, Engine, Error, KeyScore, MISSING, Repository, Row};
use topk_ids_tests::{built_in, seeded};

use super::budget::{budgets, within};
use super::small_streams::{builder, push, questions, streams};

/// All that the reports that are due say.
pub(super) fn due(engine: &mut Engine, as_changes: bool) -> Vec<String> {
    let next = || match as_changes {
        true => engine.next_changes().unwrap().map(|it| format!("{:?} {it:?}", it.report())),
        false => engine.next_answer().unwrap().map(|it| format!("{:?} {it:?}", it.report())),
    };
    std::iter::from_fn(next).collect()
}

proptest! {
    #![proptest_config(seeded(1000))]

    /// It is restored before and after each reading of the reports, which skips some rows.
    #[test]
    fn a_restored_engine_reports_the_same(
        (question, mut rows) in questions().prop_flat_map(|question| (Just(question.clone()), streams(&question))),
        budget in prop::option::of(budgets()),
        as_changes: bool,
        reads in prop::collection::vec(prop::bool::weighted(0.7), 16),
        (wild, by) in (0..20_usize, prop::sample::select(&[30, 100_000, -100_000])),
    ) {
        rows.get_mut(wild).into_iter().for_each(|row| row.second += by);
        let builder = match budget.filter(|_| question.per_key.is_none()) {
            Some(budget) => within(&question, budget),
            None => builder(&question),
        };
        let again = |engine: Engine| builder.build().unwrap().restore(&engine.save().unwrap()).unwrap();
        let (mut unbroken, mut broken) = (builder.build().unwrap(), builder.build().unwrap());
        for (row, is_read) in rows.iter().zip(reads) {
            push(&mut unbroken, row);
            push(&mut broken, row);
            broken = again(broken);
            if is_read {
                prop_assert_eq!(due(&mut broken, as_changes), due(&mut unbroken, as_changes));
                broken = again(broken);
            }
        }
        unbroken.finish();
        broken.finish();
        prop_assert_eq!(due(&mut broken, as_changes), due(&mut unbroken, as_changes));
        let counted = |engine: &Engine| {
            let stats = engine.stats();
            (stats.rows, stats.rows_late, stats.rows_wild, stats.rows_evicted)
        };
        prop_assert_eq!(counted(&broken), counted(&unbroken));
    }
}

#[test]
fn every_imputer_goes_on_as_it_would_have() {
    let cells = |t: u32| [7 * t % 23, 7 * t % 23 + t % 5].map(f64::from);
    let base = Engine::builder(["x", "y"]).k(2).alpha(0.1).window(25).max_gap(2);
    let base = base.repository(Repository::from_rows((0..60).map(cells)));
    for imputer in built_in(ComponentKind::Imputer) {
        for builder in [base.clone(), base.clone().rank_keys(KeyScore::Mean).max_instances(8)] {
            let builder = builder.imputer(&imputer);
            let (mut unbroken, mut broken) = (builder.build().unwrap(), builder.build().unwrap());
            for t in 0..200 {
                let (mut cells, key) = (cells(t), (t % 3).to_string());
                cells.get_mut(t as usize * 5 / 7 % 6).into_iter().for_each(|cell| *cell = MISSING);
                let [a, b] = [&mut unbroken, &mut broken].map(|engine| {
                    engine.push(Row::new(&cells).key(&*key)).unwrap();
                    due(engine, true)
                });
                assert_eq!(a, b, "{imputer} at {t}");
                if t % 17 == 0 {
                    broken = builder.build().unwrap().restore(&broken.save().unwrap()).unwrap();
                }
            }
        }
    }
}

#[test]
fn a_state_fits_only_an_engine_with_its_settings() {
    let builder = Engine::builder(["a"]).repository(Repository::from_rows([[1.0]]));
    let state = builder.build().unwrap().save().unwrap();
    for (other, part) in [
        (builder.clone().k(3), "question"),
        (builder.clone().window(7), "window"),
        (builder.clone().weights([("a", 2.0)]), "score"),
        (builder.clone().budget(3), "budget"),
        (builder.clone().imputer("last"), "imputer"),
        (builder.clone().repository(Repository::from_rows([[2.0]])), "repository"),
    ] {
        let refusal = other.build().unwrap().restore(&state).unwrap_err();
        assert!(matches!(&refusal, Error::Unrestored(why) if why.ends_with(part)), "{refusal}");
    }
    let budgeted = builder.clone().budget(3).build().unwrap().save().unwrap();
    assert!(builder.build().unwrap().restore(&budgeted).is_err());
    assert!(builder.synopsis("tdl").build().unwrap().restore(&state).is_ok());
}
