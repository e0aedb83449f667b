//! Seeded tests through the public interface, in one binary.

mod batches;
mod checks;
mod closed;
mod coins;
mod constants;
mod correlated;
mod custom;
mod extremes;
mod gaps;
mod inclusion;
mod interface;
mod mixed;
mod references;
mod sums;
mod table;
mod tails;
mod totals;
