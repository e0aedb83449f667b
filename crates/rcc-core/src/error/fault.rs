//! The place of a refusal.

/// The part of an array that was refused, for a host to name in its own coordinates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// `q_mean`, `q_std`, `p_mean`, `p_std`, `q` or `p`.
    pub array: &'static str,
    /// The element, or the row of a categorical step.
    pub index: usize,
    /// The symbol within that row.
    pub symbol: Option<usize>,
    /// What is wrong there, as "is NaN, but must be finite".
    pub reason: String,
}
