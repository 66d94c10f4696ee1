use std::time::Duration;

use crate::Time;

/// The ends of the windows that a slide in time reports: the multiples of the slide from an origin.
#[derive(Clone, Copy, Debug)]
pub struct Periods {
    slide: Duration,
    origin: Time,
}

impl Periods {
    /// 1970 began on a Thursday.
    const FIRST_MONDAY: Time = Time::from_secs(4 * 24 * 3600);
    const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);

    /// One end every `slide`, and one of them at `align`. That is by default the first midnight of
    /// 1970, or its first Monday for a slide of whole weeks.
    ///
    /// # Panics
    /// If `slide` is zero.
    pub fn new(slide: Duration, align: Option<Time>) -> Self {
        assert!(!slide.is_zero(), "a slide takes time");
        let is_weekly = slide.as_nanos().is_multiple_of(Self::WEEK.as_nanos());
        let default = if is_weekly { Self::FIRST_MONDAY } else { Time::default() };
        Self { slide, origin: align.unwrap_or(default) }
    }

    /// The time from one end to the next.
    pub fn slide(&self) -> Duration {
        self.slide
    }

    /// The first end that is later than `time`.
    pub fn end_after(&self, time: Time) -> Time {
        // A duration has fewer than 2^94 nanoseconds.
        let (slide, nanos) = (self.slide.as_nanos() as i128, i128::from(time.as_nanos()));
        let end = nanos - (nanos - i128::from(self.origin.as_nanos())).rem_euclid(slide) + slide;
        i64::try_from(end).map_or(Time::MAX, Time::from_nanos)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_end_at_midnight_and_weeks_on_monday() {
        let (day, friday_noon) = (24 * 3600, Time::from_secs(1_362_139_200));
        let end =
            |days: u64, time| Periods::new(Duration::from_secs(days * day), None).end_after(time);
        assert_eq!(end(1, friday_noon), Time::from_secs(1_362_182_400));
        assert_eq!(end(7, friday_noon), Time::from_secs(1_362_355_200));
        assert_eq!(end(7, end(7, friday_noon)), Time::from_secs(1_362_960_000));
        assert_eq!(end(1, Time::from_secs(-1)), Time::from_secs(0));
    }
}
