//! An imputer's distributions against the cells that were hidden.

use topk_ids::component::{Forecast, Imputer, IncompleteRow};

use super::Measures;
use super::quality::Mean;
use crate::Workload;

/// About how many rows are imputed. They are spread evenly, where a lazy synopsis imputes only high ones.
const SAMPLE: usize = 1000;

/// The errors of the distributions' means over the first `rows` rows, and the imputer's own measures.
pub(super) fn of(workload: &Workload, imputer: &mut dyn Imputer, rows: usize) -> Measures {
    let (mut keys, mut forecast) =
        (workload.repository_keys.clone(), Forecast::new(workload.cells(0).0.len()));
    let [mut absolute, mut squared] = [Mean::default(); 2];
    for (index, truth) in workload.truth().enumerate().take(rows) {
        let (cells, key) = workload.cells(index);
        let holes: Vec<usize> =
            (0..workload.ranked).filter(|&column| cells[column].is_nan()).collect();
        let row = IncompleteRow::new(cells, &holes, keys.id(key));
        forecast.reset(&holes);
        imputer.arrive(&row, &mut forecast);
        let can_impute =
            !holes.is_empty() && holes.iter().all(|&hole| !forecast.range(hole).is_empty());
        if !(can_impute && index.is_multiple_of(rows.div_ceil(SAMPLE))) {
            continue;
        }
        for block in imputer.impute(&row.with_memo(forecast.memo())).blocks() {
            for (&column, values) in
                block.columns().iter().filter_map(|column| Some((column, block.marginal(*column)?)))
            {
                absolute.add((values.mean() - truth[column]).abs());
                squared.add((values.mean() - truth[column]).powi(2));
            }
        }
    }
    [
        vec![("imputation_mae", absolute.value()), ("imputation_rmse", squared.value().sqrt())],
        imputer.measures(),
    ]
    .concat()
}
