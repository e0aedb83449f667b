//! Takes what is known out of the sums: constants, totals that leave no choice, and known sums that
//! lie within others. Nested known totals thus fall apart into separate sums, whatever the priors.

use rcc_core::memory;
use rcc_core::runtime::Progress;

use crate::error::{Error, Result};
use crate::joint::Row;
use crate::law::Law;
use crate::numeric::ExactSum;
use crate::reach::check_total;

/// A hierarchy needs two rounds. What more rounds would simplify is right as it is, too.
const MOST_ROUNDS: usize = 8;

/// Refuses a total out of reach. Says if it lies on the upper or lower edge of the support.
pub(super) fn edge(laws: &[Law], row: &Row) -> Result<Option<bool>> {
    let each = row.weights.iter().map(|&(at, by)| (&laws[at], by, 1));
    check_total(each, row.known)
}

/// The error of a row that is simplified, and so may have another total than the caller gave.
pub(super) fn placed(error: Error, row: &Row) -> Error {
    let cause = "no values of the variables meet it, together with any other sums";
    error.restated(cause).at(format_args!("sum {}", row.index))
}

/// Takes `amount`, which is the sum of some of its variables, off a row's total.
fn take(row: &mut Row, amount: f64, inexact: Option<f64>) {
    if let Some(size) = inexact {
        row.known.taken += size + amount.abs();
    }
    row.known.total -= amount;
}

/// Takes the variables whose values are known out of a row.
fn substitute(laws: &[Law], row: &mut Row, values: &[Option<f64>]) {
    let (mut amount, mut size) = (ExactSum::default(), None);
    row.is_uncertain = row.is_uncertain && values[row.weights[row.items().len()].0].is_none();
    row.weights.retain(|&(variable, weight)| {
        let Some(value) = values[variable] else {
            return true;
        };
        amount.add_product(weight, value);
        if !laws[variable].integer {
            *size.get_or_insert(0.0) += (weight * value).abs();
        }
        false
    });
    take(row, amount.value(), size);
    // Real numbers may have left a rounding error where only integers remain, or nothing.
    let total = row.known.total;
    let nearest = if row.weights.is_empty() {
        0.0
    } else {
        total.round()
    };
    if row.weights.iter().all(|it| laws[it.0].integer)
        && (total - nearest).abs() <= row.known.slack(0.0)
    {
        row.known.total = nearest;
    }
}

/// Takes `inner` out of `outer`, if that has all its variables, with weights in the same proportion.
fn subtract(laws: &[Law], outer: &mut Row, inner: &Row) -> bool {
    let find = |row: &Row, variable: usize| {
        let found = row.weights.binary_search_by_key(&variable, |it| it.0);
        found.ok().map(|place| row.weights[place].1)
    };
    let (first, own) = inner.weights[0];
    let Some(other) = find(outer, first) else {
        return false;
    };
    let is_alike = |&(variable, weight): &(usize, f64)| {
        let expected = weight * other / own;
        // The weights of integers are exact.
        let rounding = if laws[variable].integer {
            0.0
        } else {
            4.0 * f64::EPSILON
        };
        find(outer, variable).is_some_and(|it| (it - expected).abs() <= rounding * it.abs())
    };
    if !inner.weights.iter().all(is_alike) {
        return false;
    }
    outer.weights.retain(|it| find(inner, it.0).is_none());
    let has_real = inner.weights.iter().any(|it| !laws[it.0].integer);
    let size = has_real.then_some(inner.known.taken * (other / own).abs());
    take(outer, inner.known.total * other / own, size);
    true
}

/// Rows with the same solutions and evidence. None is empty, and none has a constant.
pub(super) fn simplified(
    laws: &[Law],
    mut rows: Vec<Row>,
    progress: &Progress,
) -> Result<Vec<Row>> {
    let values = laws.iter().map(|law| law.is_constant().then_some(law.low));
    let (mut values, mut done) = (memory::collect(values)?, Vec::new());
    for round in 0.. {
        let (mut open, mut has_changed) = (memory::with_capacity(rows.len())?, false);
        for mut row in rows {
            progress.check()?;
            substitute(laws, &mut row, &values);
            let edge = edge(laws, &row).map_err(|error| placed(error, &row))?;
            match edge.filter(|_| round < MOST_ROUNDS) {
                _ if row.weights.is_empty() => {}
                Some(upper) => {
                    for &(variable, weight) in &row.weights {
                        values[variable] = Some(laws[variable].end(upper == (weight > 0.0)));
                    }
                    memory::push(&mut done, row)?;
                    has_changed = true;
                }
                None => open.push(row),
            }
        }
        rows = open;
        // From the longest down, each sum of a hierarchy is found in its parent alone. Of two that
        // repeat each other, the first stays.
        rows.sort_unstable_by_key(|row| (std::cmp::Reverse(row.weights.len()), row.index));
        for index in (0..rows.len()).filter(|_| round < MOST_ROUNDS) {
            progress.check()?;
            let (before, after) = rows.split_at_mut(index);
            let (inner, after) = after.split_first_mut().expect("the index is in range");
            if !inner.is_uncertain && !inner.weights.is_empty() {
                for outer in before.iter_mut().chain(after) {
                    has_changed |= subtract(laws, outer, inner);
                }
            }
        }
        if !has_changed {
            break;
        }
    }
    memory::reserve(&mut rows, done.len())?;
    rows.extend(done);
    Ok(rows)
}
