//! Numbers as people read them.

/// Three significant digits, or all those before the point.
pub(crate) fn number(value: f64) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    if !(1e-4..1e9).contains(&value) {
        return format!("{value:.1e}");
    }
    let decimals = (2.0 - value.log10().floor()).max(0.0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

pub(crate) fn time(nanoseconds: f64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    // What rounds to 1000 belongs to the next unit.
    let unit = units.into_iter().find(|(size, _)| nanoseconds >= size * 0.9995);
    let (size, name) = unit.unwrap_or((1.0, "ns"));
    format!("{} {name}", number(nanoseconds / size))
}

pub(crate) fn bytes(bytes: f64) -> String {
    let units = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    let (size, name) =
        units.into_iter().find(|(size, _)| bytes >= size * 0.9995).unwrap_or((1.0, "B"));
    format!("{} {name}", number(bytes / size))
}

pub(crate) fn percent(share: f64) -> String {
    format!("{}%", number((share * 1000.0).round() / 10.0))
}

/// A parameter's value, with thousands written as in the paper's Table 7.
pub(crate) fn parameter(value: f64) -> String {
    if value >= 1000.0 { format!("{}K", number(value / 1000.0)) } else { number(value) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_and_carry_their_unit() {
        let times = [0.0, 50.0, 999.9, 12_340.0, 5e7, 2e9].map(time);
        assert_eq!(times, ["0 ns", "50 ns", "1 µs", "12.3 µs", "50 ms", "2 s"]);
        assert_eq!([0.0, 0.047, 0.9994, 1.0].map(percent), ["0%", "4.7%", "99.9%", "100%"]);
        assert_eq!([0.0, 3e5, 999_900.0].map(bytes), ["0 B", "300 kB", "1 MB"]);
        assert_eq!([0.5, 100.0, 1500.0].map(parameter), ["0.5", "100", "1.5K"]);
    }
}
