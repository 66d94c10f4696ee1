//! The paper's methods.

mod approximate;
mod corrections;

use std::num::NonZeroUsize;

use proptest::prelude::*;
use proptest::test_runner::Config;
use topk_ids_dominance::Scan;
use topk_ids_dominance::paper::{AdaOptions, Events, Grid, GridOptions};

use crate::script::{assert_exact, assert_same, scripts, seeded};

fn options(rows_per_cell: usize) -> (GridOptions, AdaOptions) {
    let (mut grid, mut ada) = (GridOptions::default(), AdaOptions::default());
    grid.rows_per_cell = NonZeroUsize::new(rows_per_cell).unwrap();
    ada.rows_per_cell = grid.rows_per_cell;
    (grid, ada)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn small_windows(script in scripts(40, 200), rows_per_cell in 1..4_usize) {
        let (grid, ada) = options(rows_per_cell);
        assert_exact(&script, |k| Grid::regular(k, grid));
        assert_exact(&script, |k| Grid::adaptive(k, grid));
        assert_exact(&script, |k| Events::eva(k, grid));
        assert_exact(&script, |k| Events::ada(k, ada).unwrap());
    }
}

proptest! {
    #![proptest_config(Config { max_shrink_iters: 0, ..seeded(24) })]

    /// Events are far off, and ADA has many candidates, only in larger windows.
    #[test]
    fn larger_windows(script in scripts(300, 1000), rows_per_cell in 1..20_usize) {
        let (grid, ada) = options(rows_per_cell);
        assert_same(&script, |k| Grid::regular(k, grid), Scan::new);
        assert_same(&script, |k| Events::eva(k, grid), Scan::new);
        assert_same(&script, |k| Events::ada(k, ada).unwrap(), Scan::new);
    }
}
