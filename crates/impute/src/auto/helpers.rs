//! Which unranked columns a model takes when it has no room for all.

use topk_ids_model::Repository;

/// Only this many of the repository's newest rows are looked at, which bounds the set-up of a wide file.
const ROWS: usize = 5000;

/// At most `room` of the `unranked` columns, in file order.
///
/// The `ranked` columns take turns to pick the one that says most about them, so that near copies of one
/// cannot crowd out the only help for another. Of equals the first is taken.
pub(super) fn choose(
    ranked: &[usize],
    unranked: &[usize],
    room: usize,
    repository: Option<&Repository>,
) -> Vec<usize> {
    let Some(repository) = repository.filter(|_| (1..unranked.len()).contains(&room)) else {
        return unranked.iter().copied().take(room).collect();
    };
    let best_first = |&column: &usize| {
        let mut helpers: Vec<_> =
            unranked.iter().map(|&helper| (worth(repository, helper, column), helper)).collect();
        helpers.sort_by(|a, b| b.0.total_cmp(&a.0));
        helpers
    };
    let wishes: Vec<_> = ranked.iter().map(best_first).collect();
    let mut chosen = Vec::new();
    for wishes in wishes.iter().cycle().take(room) {
        chosen.extend(wishes.iter().map(|wish| wish.1).find(|helper| !chosen.contains(helper)));
    }
    chosen.sort_unstable();
    chosen
}

/// About how many rows' worth of the variance of `column` a line in `helper` explains, beyond chance.
/// A helper that is seldom read is thus worth little, however well it fits.
fn worth(repository: &Repository, helper: usize, column: usize) -> f64 {
    let pairs = (repository.len().saturating_sub(ROWS)..repository.len())
        .map(|index| (repository.row(index)[helper], repository.row(index)[column]))
        .filter(|(x, y)| !x.is_nan() && !y.is_nan());
    let [mut count, mut mean_x, mut mean_y, mut xx, mut xy, mut yy] = [0.0; 6];
    for (x, y) in pairs {
        let (dx, dy) = (x - mean_x, y - mean_y);
        count += 1.0;
        mean_x += dx / count;
        mean_y += dy / count;
        xx += dx * (x - mean_x);
        xy += dx * (y - mean_y);
        yy += dy * (y - mean_y);
    }
    // A constant column has no correlation, and `max` turns that NaN into 0.
    ((count - 1.0) * (xy / xx) * (xy / yy) - 1.0).max(0.0)
}

#[cfg(test)]
mod tests {
    use topk_ids_model::MISSING;

    use super::*;

    #[test]
    fn each_ranked_column_gets_its_best_helper() {
        let row = |t: i32| {
            let (a, b) = (f64::from(t % 7), f64::from(t % 11));
            let seldom = if t < 3 { b } else { MISSING };
            [a, b, 1.0, seldom, a, 2.0 * a, f64::from(t % 3) - b]
        };
        let repository = Repository::from_rows((0..200).map(row));
        assert_eq!(choose(&[0, 1], &[2, 3, 4, 5, 6], 2, Some(&repository)), [4, 6]);
    }

    #[test]
    fn with_nothing_to_go_by_the_first_are_taken() {
        for repository in [None, Some(&Repository::new(5))] {
            assert_eq!(choose(&[0, 2], &[1, 3, 4], 2, repository), [1, 3]);
        }
    }

    #[test]
    fn a_helper_is_worth_its_rows_times_its_squared_correlation() {
        let repository = Repository::from_rows([[0.0, 1.0], [1.0, 3.0], [2.0, 2.0], [3.0, 6.0]]);
        assert!((worth(&repository, 0, 1) - (3.0 * 0.7 - 1.0)).abs() < 1e-12);
    }
}
