//! A direction, in one byte a dimension.

#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    cells: Box<[i8]>,
    /// What makes its length 1.
    scale: f32,
}

impl Vector {
    pub fn new(exact: &[f32]) -> Self {
        let largest = exact.iter().fold(f32::MIN_POSITIVE, |largest, cell| cell.abs().max(largest));
        Self::of(exact.iter().map(|cell| (cell / largest * 127.0).round() as i8).collect())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::of(bytemuck::cast_slice(bytes).into())
    }

    fn of(cells: Box<[i8]>) -> Self {
        Self { scale: (dot(&cells, &cells).max(1) as f32).sqrt().recip(), cells }
    }

    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.cells)
    }

    pub fn dimensions(&self) -> usize {
        self.cells.len()
    }

    /// The cosine of the angle between the two.
    pub fn similarity(&self, other: &Self) -> f32 {
        dot(&self.cells, &other.cells) as f32 * self.scale * other.scale
    }
}

fn dot(one: &[i8], other: &[i8]) -> i32 {
    let products = one.iter().zip(other).map(|(&one, &other)| i32::from(one) * i32::from(other));
    products.fold(0, i32::wrapping_add)
}
