use std::collections::VecDeque;
use std::num::NonZeroU64;

/// The most recent rows of a stream, by count (Definition 2 of the Topk-iDS paper).
///
/// Memory follows the rows held, not the size.
///
/// ```
/// use topk_ids_window::CountWindow;
///
/// let mut window = CountWindow::new(2.try_into()?);
/// window.admit(1, "first");
/// assert_eq!(window.expire(2), None);
/// assert_eq!(window.expire(3), Some("first"));
/// # Ok::<(), std::num::TryFromIntError>(())
/// ```
#[derive(Clone, Debug)]
pub struct CountWindow<T> {
    size: NonZeroU64,
    /// Each row's expiry, in rising order.
    rows: VecDeque<(u64, T)>,
}

impl<T> CountWindow<T> {
    /// A window that at time `t` holds the rows numbered `t - size + 1 ..= t`.
    pub fn new(size: NonZeroU64) -> Self {
        let rows = VecDeque::new();
        Self { size, rows }
    }

    /// Adds the row with this `number` and returns the first time at which it is gone.
    ///
    /// Numbers must rise. One that is skipped still takes up its place.
    #[inline]
    pub fn admit(&mut self, number: u64, row: T) -> u64 {
        let expiry = self.expiry(number);
        self.rows.push_back((expiry, row));
        expiry
    }

    /// The first time at which the row with this `number` is gone, whether or not it was admitted.
    #[inline]
    pub fn expiry(&self, number: u64) -> u64 {
        number.saturating_add(self.size.get())
    }

    /// Removes a row that is gone at time `t`, if there is one.
    #[inline]
    pub fn expire(&mut self, t: u64) -> Option<T> {
        let (_, row) = self.rows.pop_front_if(|(expiry, _)| *expiry <= t)?;
        Some(row)
    }

    /// The rows alive, oldest first.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &T> {
        self.rows.iter().map(|(_, row)| row)
    }
}
