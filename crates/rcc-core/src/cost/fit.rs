//! Fits constants of the model of cost to real sizes, for `benches/calibrate`.

use rcc_entropy::RangeEncoder;

use crate::random::Key;
use crate::runtime::Runtime;
use crate::step::{Context, Effort};

/// One measurement.
pub struct Point<const N: usize> {
    pub bits: f64,
    pub estimate: f64,
    /// How much the estimate grows with each constant.
    pub slopes: [f64; N],
}

pub fn context(seed: u64, effort: u32, runtime: &Runtime) -> Context<'_> {
    let (key, effort) = (Key::new(seed), Effort::new(effort).unwrap());
    Context {
        key,
        version: 3,
        effort,
        runtime,
    }
}

/// The bits that `write` takes, to the nearest.
pub fn size(write: impl FnOnce(&mut RangeEncoder)) -> f64 {
    let mut range = RangeEncoder::new();
    let start = range.spent();
    write(&mut range);
    range.spent().bits_since(start) as f64 - 0.5
}

/// Prints each constant beside the value of least squared error. A size's variance is taken to be in
/// proportion to it. It fails if today's constants are off by a fifth.
pub fn report<const N: usize>(
    constants: [(&str, f64); N],
    points: impl IntoIterator<Item = Point<N>>,
) {
    let (mut matrix, mut changes, mut errors) = ([[0.0; N]; N], [0.0; N], Vec::new());
    for Point {
        bits,
        estimate,
        slopes,
    } in points
    {
        errors.push(bits / estimate - 1.0);
        for i in 0..N {
            changes[i] += slopes[i] * (bits - estimate) / estimate;
            (0..N).for_each(|j| matrix[i][j] += slopes[i] * slopes[j] / estimate);
        }
    }
    for pivot in 0..N {
        for i in (0..N).filter(|&i| i != pivot) {
            let factor = matrix[i][pivot] / matrix[pivot][pivot];
            matrix[i] = std::array::from_fn(|j| matrix[i][j] - factor * matrix[pivot][j]);
            changes[i] -= factor * changes[pivot];
        }
    }
    let bias = errors.iter().sum::<f64>() / errors.len() as f64;
    println!(
        "\n{} sizes are {:+.1}% from their estimates",
        errors.len(),
        100.0 * bias
    );
    for (i, (name, now)) in constants.into_iter().enumerate() {
        println!(
            "{name:>20} is {now:6.2}, and measures {:6.2}",
            now + changes[i] / matrix[i][i]
        );
    }
    assert!(bias.abs() < 0.2);
}
