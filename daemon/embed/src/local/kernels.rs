//! The arithmetic of a transformer, on row-major matrices.

/// A matrix inside a slice: the cell at (row, column) is `cells[row * steps.0 + column * steps.1]`.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    cells: &'a [f32],
    shape: (usize, usize),
    steps: (usize, usize),
}

impl<'a> Matrix<'a> {
    /// Rows that start `step` cells apart.
    pub fn new(cells: &'a [f32], shape: (usize, usize), step: usize) -> Self {
        assert!(fits(cells, shape, step));
        Self { cells, shape, steps: (step, 1) }
    }

    pub fn transposed(self) -> Self {
        Self { cells: self.cells, shape: (self.shape.1, self.shape.0), steps: (self.steps.1, self.steps.0) }
    }
}

fn fits(cells: &[f32], (rows, columns): (usize, usize), step: usize) -> bool {
    rows > 0 && columns <= step && (rows - 1) * step + columns <= cells.len()
}

/// Adds `scale × left × right` to the matrix in `out`, whose rows start `step` cells apart.
pub fn add_product(scale: f32, left: Matrix, right: Matrix, out: &mut [f32], step: usize) {
    let ((rows, inner), columns) = (left.shape, right.shape.1);
    assert!(inner == right.shape.0 && fits(out, (rows, columns), step));
    // SAFETY: all three matrices were checked to lie within their slices, and the rows of `out` are apart.
    unsafe {
        matrixmultiply::sgemm(
            rows,
            inner,
            columns,
            scale,
            left.cells.as_ptr(),
            left.steps.0 as isize,
            left.steps.1 as isize,
            right.cells.as_ptr(),
            right.steps.0 as isize,
            right.steps.1 as isize,
            1.0,
            out.as_mut_ptr(),
            step as isize,
            1,
        );
    }
}

pub fn add(sum: &mut [f32], other: &[f32]) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += other);
}

pub fn softmax(row: &mut [f32]) {
    let highest = row.iter().copied().fold(f32::MIN, f32::max);
    row.iter_mut().for_each(|cell| *cell = (*cell - highest).exp());
    let share = row.iter().sum::<f32>().recip();
    row.iter_mut().for_each(|cell| *cell *= share);
}

pub fn layer_norm(row: &mut [f32], weights: &[f32], biases: &[f32], epsilon: f32) {
    let mean = row.iter().sum::<f32>() / row.len() as f32;
    let variance = row.iter().map(|cell| (cell - mean) * (cell - mean)).sum::<f32>() / row.len() as f32;
    let scale = (variance + epsilon).sqrt().recip();
    for ((cell, weight), bias) in row.iter_mut().zip(weights).zip(biases) {
        *cell = (*cell - mean) * scale * weight + bias;
    }
}

/// With `erf` by formula 7.1.28 of Abramowitz and Stegun, which has no branch and so is vectorised.
pub fn gelu(cells: &mut [f32]) {
    const TERMS: [f32; 7] =
        [0.000_043_063_8, 0.000_276_567_2, 0.000_152_014_3, 0.009_270_527, 0.042_282_01, 0.070_523_08, 1.0];
    for cell in cells {
        let x = (cell.abs() * std::f32::consts::FRAC_1_SQRT_2).min(6.0);
        let erf = 1.0 - TERMS.iter().fold(0.0, |sum, term| sum * x + term).powi(16).recip();
        *cell = 0.5 * (*cell + cell.abs() * erf);
    }
}
