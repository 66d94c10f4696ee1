//! Numbers that loggers write for "no value", and that would be ranked as readings.

/// Those that are not all nines: the UCI air quality set's, a DS18B20's, Campbell's, and the ends of
/// 16-bit integers.
const MARKERS: [f64; 9] =
    [-200.0, -127.0, -6999.0, 6999.0, -7999.0, 7999.0, -32768.0, 32767.0, 65535.0];

/// A marker stands out if no reading gets further towards it from 0 than this share.
const NEAREST: f64 = 0.6;

/// Watches one column.
#[derive(Clone, Debug)]
pub(crate) struct MarkerWatch {
    /// The range of the values that look like no marker.
    low: f64,
    high: f64,
    /// The values outside it that look like one, and whether each has been pointed out.
    suspects: Vec<(f64, bool)>,
}

impl Default for MarkerWatch {
    fn default() -> Self {
        Self { low: f64::INFINITY, high: f64::NEG_INFINITY, suspects: Vec::new() }
    }
}

impl MarkerWatch {
    #[inline]
    pub(crate) fn observe(&mut self, value: f64) {
        if value < self.low || value > self.high {
            self.widen(value);
        }
    }

    fn widen(&mut self, value: f64) {
        if !looks_like_marker(value) {
            (self.low, self.high) = (self.low.min(value), self.high.max(value));
        } else if self.suspects.iter().all(|suspect| suspect.0 != value) {
            self.suspects.push((value, false));
        }
    }

    /// The markers that stand far from the column's readings, each only once.
    pub(crate) fn take_new(&mut self) -> Vec<f64> {
        let (low, high) = (self.low, self.high);
        let stands_out = |marker: f64| {
            if marker < 0.0 { low > NEAREST * marker } else { high < NEAREST * marker }
        };
        let new =
            self.suspects.iter_mut().filter(|(marker, is_known)| !is_known && stands_out(*marker));
        new.map(|(marker, is_known)| {
            *is_known = true;
            *marker
        })
        .collect()
    }
}

/// Such as 99, -999.9 or 9999.
fn looks_like_marker(value: f64) -> bool {
    let is_nines =
        |power: f64| [1.0, 0.1, 0.01].iter().any(|last| (power - last - value.abs()).abs() < 1e-9);
    value.abs() >= 99.0
        && (MARKERS.contains(&value) || [1e2, 1e3, 1e4, 1e5, 1e6].into_iter().any(is_nines))
}

/// The warning for the markers that were `found` in the named columns.
pub(crate) fn warning(file: &str, found: &[(&str, f64)]) -> Option<String> {
    const SHOWN: usize = 12;
    let (column, marker) = *found.first()?;
    let others = if found.len() > 1 { ", as do values in other columns" } else { "" };
    // A negative marker is rarely a reading in another column, but 99 may well be.
    let items = if marker < 0.0 && found.iter().all(|it| it.1 == marker) {
        marker.to_string()
    } else {
        let quoted =
            |name: &str| if name.contains(',') { format!("\"{name}\"") } else { name.to_owned() };
        let items =
            found.iter().take(SHOWN).map(|(name, marker)| format!("{}={marker}", quoted(name)));
        format!("'{}'", items.collect::<Vec<_>>().join(","))
    };
    Some(format!(
        "{file}: {marker} in {column:?} looks like a marker for \"no value\"{others}; if it is one, add --missing {items}"
    ))
}
