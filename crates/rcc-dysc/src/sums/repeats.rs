//! Finds the known sums that follow from the others, by Gaussian elimination.

use rcc_core::memory;
use rcc_core::runtime::Progress;

use crate::error::{Error, Result};
use crate::joint::Row;
use crate::law::Law;
use crate::matrix::{add_multiple, check_size};

/// The rows without those that the ones before them imply. Refuses one that they contradict.
pub(super) fn without_repeats(
    laws: &[&Law],
    mut rows: Vec<Row>,
    progress: &Progress,
) -> Result<Vec<Row>> {
    let (count, known) = (
        laws.len(),
        rows.iter().filter(|it| !it.is_uncertain).count(),
    );
    if known < 2 {
        return Ok(rows);
    }
    check_size(2 * known, count)?;
    let is_integer = laws.iter().all(|law| law.integer);
    rows.sort_unstable_by_key(|row| row.index);
    let mut kept = memory::with_capacity(rows.len())?;
    // Each with its pivot, its weights and total, and the sizes of what went into those.
    let mut reduced = Vec::<(usize, Vec<f64>, Vec<f64>)>::new();
    for row in rows {
        if row.is_uncertain {
            kept.push(row);
            continue;
        }
        progress.check()?;
        let mut dense = memory::filled(0.0, count + 1)?;
        row.weights.iter().for_each(|it| dense[it.0] = it.1);
        dense[count] = row.known.total;
        let mut sizes = memory::collect(dense.iter().map(|value| value.abs()))?;
        sizes[count] += row.known.taken;
        let rounding = if is_integer { 0.0 } else { row.known.rounding };
        let noise = (2.0 * rounding).clamp(1e-14, 1e-6);
        for (pivot, other, other_sizes) in &reduced {
            if dense[*pivot].abs() > noise * sizes[*pivot] {
                let factor = dense[*pivot] / other[*pivot];
                add_multiple(&mut dense, -factor, other);
                // The greatest, since sums would double at every step and soon swamp real entries.
                for (size, other) in sizes.iter_mut().zip(other_sizes) {
                    *size = size.max(factor.abs() * other);
                }
            }
            dense[*pivot] = 0.0;
        }
        let left = (0..count).filter(|&at| dense[at].abs() > noise * sizes[at]);
        if let Some(pivot) = left.max_by(|&a, &b| dense[a].abs().total_cmp(&dense[b].abs())) {
            memory::push(&mut reduced, (pivot, dense, sizes))?;
            kept.push(row);
            continue;
        }
        let slack = (1e-13 + 2.0 * known as f64 * rounding) * sizes[count];
        if dense[count].abs() > if is_integer { slack.min(0.25) } else { slack } {
            let cause = format!("sum {} contradicts the sums before it", row.index);
            return Err(Error::ImpossibleTotal(cause));
        }
    }
    Ok(kept)
}
