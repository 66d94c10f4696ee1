//! A stream for each of the paper's bounds that fails as it is printed. Each test works out the
//! printed bound from the twin's scores, shows it wrong, and holds EVA and ADA to the twin.

use topk_ids_dominance::paper::Events;
use topk_ids_dominance::{Dominating, Quadratic};
use topk_ids_model::{Cloud, Interval};
use topk_ids_synopsis::{LiveRow, Slot};

use super::options;

const ROWS: usize = 20;

/// The twin, EVA, ADA, and a twin that lists all rows.
struct Window {
    methods: [Box<dyn Dominating>; 4],
    rows: u64,
    /// For a count window.
    size: Option<u64>,
}

impl Window {
    fn new(k: usize, size: Option<u64>) -> Self {
        let (grid, ada) = options(1);
        let methods: [Box<dyn Dominating>; 4] = [
            Box::new(Quadratic::new(k)),
            Box::new(Events::eva(k, grid)),
            Box::new(Events::ada(k, ada).unwrap()),
            Box::new(Quadratic::new(ROWS)),
        ];
        Self { methods, rows: 0, size }
    }

    fn insert(&mut self, cloud: &Cloud) {
        self.rows += 1;
        if let Some(size) = self.size.filter(|&size| self.rows > size) {
            self.remove(self.rows - size);
        }
        let (slot, expiry) =
            (Slot::new(self.rows as usize), self.size.map(|size| self.rows + size));
        let row = LiveRow::new(slot, self.rows, Interval::ALL, expiry);
        self.methods.iter_mut().for_each(|method| method.insert(&row, cloud.clone()));
    }

    fn remove(&mut self, number: u64) {
        self.methods.iter_mut().for_each(|method| method.remove(Slot::new(number as usize)));
    }

    /// Adds each point at an instant of its own, and returns the last answer.
    fn push(&mut self, points: &[[i32; 2]]) -> Vec<u64> {
        for point in points {
            self.insert(&Cloud::certain(point.map(f64::from)));
            self.answer();
        }
        self.answer()
    }

    fn answer(&mut self) -> Vec<u64> {
        let [twin, eva, ada] = [0, 1, 2].map(|method| {
            let mut top = Vec::new();
            self.methods[method].top(&mut top);
            top
        });
        assert_eq!((&eva, &ada), (&twin, &twin));
        twin.iter().map(|row| row.number).collect()
    }

    fn score(&mut self, number: u64) -> f64 {
        let mut all = Vec::new();
        self.methods[3].top(&mut all);
        all.iter().find(|row| row.number == number).unwrap().score.value()
    }
}

#[test]
fn equation_1_spends_its_r_dominators_twice() {
    let mut window = Window::new(2, Some(6));
    // Row 6 dominates row 5, outlives it and is no answer, so r = 1.
    assert_eq!(window.push(&[[99, 99], [10, 1], [11, 0], [50, 2], [2, 40], [3, 50]]), [1, 4]);
    let (now, second_expiry) = (6.0, 4.0 + 6.0);
    let safe = ((window.score(1) - window.score(5)) / 2.0).ceil().min(second_expiry - now);
    assert_eq!(safe, 3.0);
    // The row of score k-r is the first to leave, and row 5 is an answer after only two.
    assert_eq!(window.push(&[[1, 30], [0, 35]]), [6, 5]);
}

#[test]
fn line_10_is_no_bound_without_a_reference_point() {
    let mut window = Window::new(1, Some(5));
    assert_eq!(window.push(&[[0, 0], [1, 1]]), [2]);
    // Lines 2 and 3 give score 0 and egt = now, so line 10 gives -1 and line 11 skips the row.
    assert_eq!(window.score(2), 1.0);
}

#[test]
fn line_10_needs_a_reference_point_that_dominates_in_every_world() {
    let mut window = Window::new(1, Some(9));
    window.push(&[[1, 1], [1, 1], [1, 1]]);
    window.insert(&Cloud::weighted([(vec![3.0, 3.0], 3.0), (vec![0.0, 0.0], 1.0)]).unwrap());
    assert_eq!(window.answer(), [4]);
    // Row 4 is likely to dominate row 5, a row and an instant later.
    let bound = window.score(4) + 1.0 - 1.0;
    assert_eq!(window.push(&[[2, 2]]), [5]);
    assert_eq!((bound, window.score(5)), (2.25, 3.25));
}

#[test]
fn lines_20_and_30_must_count_rows_and_not_instants() {
    let mut window = Window::new(1, None);
    assert_eq!(window.push(&[[9, 1], [8, 0], [8, 0], [8, 0], [1, 9]]), [1]);
    let bound_an_instant_later = window.score(5) + 1.0;
    let safe_instants = ((window.score(1) - window.score(5)) / 2.0).ceil();
    assert_eq!((bound_an_instant_later, safe_instants), (1.0, 2.0));
    (0..4).for_each(|_| window.insert(&Cloud::certain([0.0, 8.0])));
    assert_eq!((window.answer(), window.score(5)), (vec![5], 4.0));
}

#[test]
fn line_30_cannot_know_when_an_answer_is_evicted() {
    let mut window = Window::new(1, None);
    assert_eq!(window.push(&[[0, 5], [1, 4], [2, 3], [3, 2], [4, 1], [9, 9]]), [6]);
    // Row 6 is the newest, and row 5 would be safe from it for three instants.
    assert_eq!(((window.score(6) - window.score(5)) / 2.0).ceil(), 3.0);
    window.remove(6);
    assert_eq!(window.answer(), [5]);
}

#[test]
fn a_tie_gives_line_30_an_event_for_now_and_line_24_the_older_row() {
    let mut window = Window::new(1, Some(5));
    assert_eq!(window.push(&[[0, 1], [1, 0]]), [2]);
    assert_eq!(window.score(1), window.score(2));
    // The row that lost the tie can win at the very next arrival.
    assert_eq!(window.push(&[[-1, 1]]), [1]);
}
