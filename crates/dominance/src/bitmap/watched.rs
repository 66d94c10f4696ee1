//! The rows whose exact scores are kept current, and the few among them that lead.

use std::cmp::Reverse;

use super::bits::Bits;
use super::index::Index;
use crate::Count;

/// A score, or a stored one, and the row's number.
type Standing = (Count, u64);

/// A row is touched only by the rarer of two events. One that dominates few rows stores its score, and
/// one that dominates most stores its score less the number of rows.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Few,
    Most,
}

#[derive(Clone, Copy)]
struct Row {
    stored: Count,
    number: u64,
    side: Side,
    is_leader: bool,
}

#[derive(Default)]
pub(super) struct Watched {
    /// How many rows the window has.
    live: i64,
    /// By position.
    rows: Vec<Option<Row>>,
    /// For each side, the positions of its rows.
    sides: [Bits; 2],
    leaders: Vec<usize>,
    /// For each side, no row but a leader has stored a higher standing.
    floors: [Option<Standing>; 2],
}

impl Watched {
    pub(super) fn new(live: usize) -> Self {
        Self { live: live as i64, ..Self::default() }
    }

    pub(super) fn add(&mut self, position: usize, number: u64, score: Count) {
        let side = if 2 * score.ceil() > self.live { Side::Most } else { Side::Few };
        let mut row = Row { stored: score - self.offset(side), number, side, is_leader: false };
        row.promote(position, self.floors[side as usize], &mut self.leaders);
        self.sides[side as usize].insert(position);
        self.rows.resize(self.rows.len().max(position + 1), None);
        self.rows[position] = Some(row);
    }

    /// Does nothing if the row is not watched.
    pub(super) fn remove(&mut self, position: usize) {
        let Some(row) = self.rows.get_mut(position).and_then(Option::take) else { return };
        self.sides[row.side as usize].remove(position);
        if row.is_leader {
            self.leaders.retain(|&leader| leader != position);
        }
    }

    /// Corrects all scores for the unwatched row at `position`, which arrives or else leaves.
    #[inline]
    pub(super) fn update<const ARRIVES: bool>(&mut self, index: &Index, position: usize) {
        self.live += if ARRIVES { 1 } else { -1 };
        let Self { rows, sides: [few, most], leaders, floors, .. } = self;
        let mut change = |other: usize, chance: Count, rises: bool, floor| {
            let Some(row) = &mut rows[other] else { return };
            if rises {
                row.stored += chance;
                row.promote(other, floor, leaders);
            } else {
                row.stored -= chance;
            }
        };
        index.dominators(position, few, |other, p| change(other, p, ARRIVES, floors[0]));
        index.non_dominators(position, most, |other, p| change(other, p, !ARRIVES, floors[1]));
    }

    /// `None` if the row is not watched.
    #[inline]
    pub(super) fn standing(&self, position: usize) -> Option<Standing> {
        let row = self.rows.get(position)?.as_ref()?;
        Some((row.stored + self.offset(row.side), row.number))
    }

    /// Best first after [`kth`](Self::kth), and with all rows that may be among the best `k`.
    pub(super) fn leaders(&self) -> &[usize] {
        &self.leaders
    }

    /// The k-th highest score, if there are so many. Scores within the `margin` may tie with it.
    pub(super) fn kth(&mut self, k: usize, margin: Count) -> Option<Count> {
        let mut cut = self.sort_leaders(k, margin);
        let floor =
            |side| self.floors[side as usize].map(|(it, number)| (it + self.offset(side), number));
        if floor(Side::Few)
            .max(floor(Side::Most))
            .is_some_and(|floor| Some(floor) >= cut || cut.is_none())
        {
            self.elect(k, margin);
            cut = self.sort_leaders(k, margin);
        }
        // Spare leaders put off the next election, which visits every watched row.
        while self.leaders.len() > seats(k)
            && let Some(&last) = self.leaders.last().filter(|&&last| self.standing(last) < cut)
        {
            self.leaders.pop();
            self.demote(last);
        }
        Some(self.standing(*self.leaders.get(k - 1)?)?.0)
    }

    /// Returns their [`cut`], if there are `k`.
    fn sort_leaders(&mut self, k: usize, margin: Count) -> Option<Standing> {
        let mut leaders = std::mem::take(&mut self.leaders);
        // From one row to the next they mostly keep their order, which the stable sort exploits.
        leaders.sort_by_key(|&leader| Reverse(self.standing(leader)));
        self.leaders = leaders;
        Some(cut(self.standing(*self.leaders.get(k - 1)?)?, margin))
    }

    /// Chooses the leaders anew, with all that may tie with the k-th.
    fn elect(&mut self, k: usize, margin: Count) {
        let mut all = Vec::new();
        for (line, rows) in self.sides.iter().flat_map(Bits::lines) {
            rows.for_each(line, |at| all.extend(self.standing(at).map(|it| (Reverse(it), at))));
        }
        let mut lowest = None;
        if all.len() > seats(k) {
            let last_seat = all.select_nth_unstable(seats(k)).1.0.0;
            let kth = all[..seats(k)].select_nth_unstable(k - 1).1.0.0;
            lowest = Some(last_seat.min(cut(kth, margin)));
        }
        self.leaders.clear();
        self.floors = [None; 2];
        for (Reverse(standing), position) in all {
            self.rows[position].iter_mut().for_each(|row| row.is_leader = true);
            if Some(standing) < lowest {
                self.demote(position)
            } else {
                self.leaders.push(position)
            }
        }
    }

    fn demote(&mut self, position: usize) {
        let Some(row) = &mut self.rows[position] else { return };
        let floor = &mut self.floors[row.side as usize];
        (row.is_leader, *floor) = (false, Some((row.stored, row.number)).max(*floor));
    }

    #[inline]
    fn offset(&self, side: Side) -> Count {
        Count::whole(if side == Side::Most { self.live } else { 0 })
    }
}

impl Row {
    #[inline]
    fn promote(&mut self, position: usize, floor: Option<Standing>, leaders: &mut Vec<usize>) {
        if Some((self.stored, self.number)) > floor && !self.is_leader {
            self.is_leader = true;
            leaders.push(position);
        }
    }
}

/// The lowest standing that may be among the best `k`.
fn cut(kth: Standing, margin: Count) -> Standing {
    if margin == Count::ZERO { kth } else { (kth.0 - margin, 0) }
}

fn seats(k: usize) -> usize {
    k.saturating_add(k / 2).saturating_add(8)
}
