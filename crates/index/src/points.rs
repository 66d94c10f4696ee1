use topk_ids_model::Interval;

/// What an index is built over: repository rows as points in the space of a rule's determinants,
/// each carrying its value of the dependent column.
///
/// All numbers are finite. There may be no points, duplicates and constant axes.
#[derive(Clone, Debug)]
pub struct Points {
    /// How far a typical box reaches from its centre along each axis.
    reach: Vec<f64>,
    /// Point after point.
    coordinates: Vec<f64>,
    values: Vec<f64>,
}

impl Points {
    /// No points yet, in a space whose boxes will reach about this far from their centres along
    /// each axis.
    ///
    /// # Panics
    /// If there is no axis.
    pub fn new(reach: Vec<f64>) -> Self {
        assert!(!reach.is_empty(), "points need at least one axis");
        Self { reach, coordinates: Vec::new(), values: Vec::new() }
    }

    /// Adds a point at the next position.
    ///
    /// # Panics
    /// Unless there is one coordinate for each axis.
    pub fn push(&mut self, coordinates: &[f64], value: f64) {
        assert_eq!(coordinates.len(), self.axes(), "one coordinate for each axis");
        self.coordinates.extend_from_slice(coordinates);
        self.values.push(value);
    }

    /// The number of axes.
    #[inline]
    pub fn axes(&self) -> usize {
        self.reach.len()
    }

    /// How far a typical box reaches from its centre along each axis, possibly 0. This is a hint
    /// for tuning: an index must be right for any box.
    pub fn reach(&self) -> &[f64] {
        &self.reach
    }

    /// The position of every point.
    pub fn positions(&self) -> std::ops::Range<u32> {
        0..self.values.len() as u32
    }

    /// The coordinates of the point at `position`.
    #[inline]
    pub fn coordinates(&self, position: u32) -> &[f64] {
        &self.coordinates[position as usize * self.axes()..][..self.axes()]
    }

    /// The dependent value of the point at `position`.
    #[inline]
    pub fn value(&self, position: u32) -> f64 {
        self.values[position as usize]
    }

    /// Whether the point at `position` is inside the box.
    #[inline]
    pub fn is_inside(&self, position: u32, sides: &[Interval]) -> bool {
        let mut axes = sides.iter().zip(self.coordinates(position));
        axes.all(|(side, &coordinate)| side.contains(coordinate))
    }
}
