//! Seeded tests through the public interface, in one binary.

mod checks;
mod table;
