use std::hint::select_unpredictable;

use crate::Interval;

/// Counts the intervals inside a window: O(n log n) time and space to build, and O(log n) a query.
///
/// The intervals are the leaves of a balanced tree, in order of start. Each node lists those below it
/// in order of end. A query searches the root's list only: a place in one list leads straight to the
/// place in each child's list (fractional cascading).
#[derive(Clone, Debug)]
pub struct RangeCounter {
    /// The start of each leaf.
    starts: Vec<u64>,
    /// The multiplicity of each leaf; empty if all are 1, which saves most of the space.
    counts: Vec<u64>,
    /// The root's list.
    ends: Vec<u64>,
    /// From the root down.
    levels: Vec<Level>,
}

/// The lists of all nodes at one depth, end to end, so a node's list starts at its first leaf's number.
#[derive(Clone, Debug)]
struct Level {
    /// The links to the children, at two bits an entry, so that they stay in the cache.
    links: Vec<Links>,
    /// A zero, then the running sums of multiplicities along the list of each right child; empty if
    /// all multiplicities are 1.
    right_sums: Vec<u64>,
}

/// Of 64 entries, those that belong to a right child, and how many earlier ones of the level do.
#[derive(Clone, Copy, Debug, Default)]
struct Links {
    goes_right: u64,
    earlier: usize,
}

impl RangeCounter {
    /// Stores intervals with their multiplicities. They may come in any order, and may repeat.
    pub fn new(terms: impl IntoIterator<Item = (Interval, u64)>) -> Self {
        let mut leaves: Vec<_> = terms.into_iter().collect();
        leaves.sort_unstable();
        let (starts, mut counts): (Vec<_>, Vec<_>) =
            leaves.iter().map(|&(interval, count)| (interval.start(), count)).unzip();
        if counts.iter().all(|&count| count == 1) {
            counts = Vec::new();
        }
        let mut by_end: Vec<_> = leaves.iter().map(|leaf| leaf.0.end()).zip(0..).collect();
        by_end.sort_unstable();
        let (ends, mut lists): (Vec<_>, Vec<usize>) = by_end.into_iter().unzip();
        let depth = leaves.len().next_power_of_two().ilog2();
        let levels = (0..depth).rev().map(|bit| Level::split(&mut lists, 1 << bit, &counts));
        Self { levels: levels.collect(), starts, counts, ends }
    }

    /// The sum of the multiplicities of the intervals inside `window`. [`u64::MAX`] means that or more.
    pub fn within(&self, window: Interval) -> u64 {
        let leaf = self.starts.partition_point(|&start| start < window.start());
        if leaf == self.starts.len() {
            return 0;
        }
        // How many of the current node's intervals end in time.
        let mut ended = self.ends.partition_point(|&end| end <= window.end());
        let (mut node, mut sum) = (0, 0_u64);
        // The intervals that start in time are `leaf` and those to the right of the path to it.
        // The path is unpredictable. Without a branch on it, the waits for memory overlap.
        for (level, bit) in self.levels.iter().zip((0..self.levels.len()).rev()) {
            // The nodes before this one are full, so half of their entries go right.
            let reached = level.right_before(node + ended);
            let right = reached - node / 2;
            let goes_right = leaf >> bit & 1 == 1;
            let passed = select_unpredictable(goes_right, 0, right);
            let entry = select_unpredictable(passed == 0, 0, reached);
            sum = sum.saturating_add(level.right_sums.get(entry).map_or(passed as u64, |&sum| sum));
            ended = select_unpredictable(goes_right, right, ended - right);
            node += leaf & 1 << bit;
        }
        sum.saturating_add(ended as u64 * self.counts.get(leaf).unwrap_or(&1))
    }
}

impl Level {
    /// Links the `lists` of nodes with 2·`half` leaves to their children's, and leaves those in their place.
    fn split(lists: &mut [usize], half: usize, counts: &[u64]) -> Self {
        let mut links = vec![Links::default(); lists.len() / 64 + 1];
        for (entry, leaf) in lists.iter().enumerate() {
            links[entry / 64].goes_right |= u64::from(leaf & half != 0) << (entry % 64);
        }
        let mut earlier = 0;
        for links in &mut links {
            links.earlier = earlier;
            earlier += links.goes_right.count_ones() as usize;
        }
        let mut parent = Vec::new();
        for list in lists.chunks_mut(2 * half) {
            list.clone_into(&mut parent);
            let mut next = [0, half];
            for &leaf in &parent {
                let next = &mut next[usize::from(leaf & half != 0)];
                list[*next] = leaf;
                *next += 1;
            }
        }
        let mut right_sums = Vec::new();
        if !counts.is_empty() {
            right_sums.reserve_exact(earlier + 1);
            right_sums.push(0);
            for list in lists.chunks(half).skip(1).step_by(2) {
                right_sums.extend(list.iter().scan(0_u64, |sum, &leaf| {
                    *sum = sum.saturating_add(counts[leaf]);
                    Some(*sum)
                }));
            }
        }
        Self { links, right_sums }
    }

    /// How many of the entries before `entry` belong to a right child.
    fn right_before(&self, entry: usize) -> usize {
        let Links { goes_right, earlier } = self.links[entry / 64];
        earlier + (goes_right & ((1 << (entry % 64)) - 1)).count_ones() as usize
    }
}
