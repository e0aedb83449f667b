//! The experiments of Theis & Yosri (2022), as CSV on standard output. `plot.py` runs and draws them.
//! `gumbel.py` runs `row`, the timing of one long categorical row.

mod categorical;
mod gaussian;
mod row;

use std::process::ExitCode;

use rcc_entropy::{AdaptiveInteger, Model, RangeEncoder};

fn main() -> ExitCode {
    match std::env::args().nth(1).as_deref() {
        Some("categorical") => categorical::run(),
        Some("gaussian") => gaussian::run(),
        Some("row") => row::run(),
        _ => {
            eprintln!("usage: experiments categorical|gaussian|row");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

/// Real bytes, with indices under the model that categorical and index steps use.
#[derive(Default)]
struct Message {
    coder: RangeEncoder,
    indices: AdaptiveInteger,
}

impl Message {
    fn index(&mut self, index: u64) {
        self.indices.encode(&mut self.coder, index - 1);
    }

    fn bits(self) -> f64 {
        8.0 * self.coder.finish().len() as f64
    }
}
