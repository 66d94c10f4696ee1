//! Sets of positions, a cache line at a time. The compiler turns each operation into vector instructions.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, Not};

const WORDS: usize = 8;
/// How many positions a [`Line`] has.
pub(super) const LINE: usize = 64 * WORDS;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Line([u64; WORDS]);

impl Line {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub(super) fn len(&self) -> i64 {
        self.0.iter().map(|word| i64::from(word.count_ones())).sum()
    }

    /// A line knows a position by its remainder.
    #[inline]
    pub(super) fn insert(&mut self, position: usize) {
        self.0[position / 64 % WORDS] |= 1 << (position % 64);
    }

    /// Shows `visit` each position, given that this is line number `line`.
    #[inline]
    pub(super) fn for_each(self, line: usize, mut visit: impl FnMut(usize)) {
        // Most words are empty, at random, so they are not tested one by one.
        let mut filled = (0..WORDS).fold(0_u32, |set, at| set | u32::from(self.0[at] != 0) << at);
        while filled != 0 {
            let at = filled.trailing_zeros() as usize % WORDS;
            let mut word = self.0[at];
            while word != 0 {
                visit(line * LINE + at * 64 + word.trailing_zeros() as usize);
                word &= word - 1;
            }
            filled &= filled - 1;
        }
    }
}

impl BitAnd for Line {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(from_fn(|at| self.0[at] & other.0[at]))
    }
}

impl BitOr for Line {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|at| self.0[at] | other.0[at]))
    }
}

impl Not for Line {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(Not::not))
    }
}

#[derive(Default)]
pub(super) struct Bits {
    lines: Vec<Line>,
    /// How many positions each line holds.
    lengths: Vec<u16>,
}

impl Bits {
    /// Adds a position that it does not hold.
    #[inline]
    pub(super) fn insert(&mut self, position: usize) {
        let line = position / LINE;
        if self.lines.len() <= line {
            self.lines.resize(line + 1, Line::default());
            self.lengths.resize(line + 1, 0);
        }
        self.lines[line].insert(position);
        self.lengths[line] += 1;
    }

    /// Removes a position that it holds.
    #[inline]
    pub(super) fn remove(&mut self, position: usize) {
        self.lines[position / LINE].0[position / 64 % WORDS] &= !(1 << (position % 64));
        self.lengths[position / LINE] -= 1;
    }

    /// The lines that are not empty, with their numbers.
    #[inline]
    pub(super) fn lines(&self) -> impl Iterator<Item = (usize, Line)> {
        let numbered = self.lines.iter().zip(&self.lengths).enumerate();
        numbered.filter(|(_, (_, length))| **length > 0).map(|(at, (line, _))| (at, *line))
    }
}
