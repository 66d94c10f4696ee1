use std::time::Duration;

use crate::{Engine, Row, Time};

#[test]
fn an_evicted_row_leaves_no_slot_and_no_wake_up_behind() {
    for policy in ["likely", "fifo", "lru"] {
        let builder = Engine::builder(["a"]).k(2).window(Duration::from_secs(500));
        let mut engine = builder.budget(5).evict(policy).build().unwrap();
        for second in 0..2000 {
            let (cells, group) = ([(second * 37 % 101) as f64], ["x", "y"][second as usize % 2]);
            engine.push(Row::new(&cells).time(Time::from_secs(second)).group(group)).unwrap();
            let groups = &engine.groups;
            let mut slots = groups.all().flat_map(|(_, group)| group.ranking.window.rows());
            assert!(slots.all(|slot| slot.index() <= 5), "{policy} at {second}");
            assert!(groups.wake_ups.items().count() <= 2, "{policy} at {second}");
        }
        assert!(engine.stats().rows_evicted > 1900);
    }
}
