//! The experiments of Theis & Yosri (2022), as CSV on standard output. `plot.py` runs and draws them.

mod categorical;
mod gaussian;

use std::process::ExitCode;

use rcc_entropy::{AdaptiveInteger, Model, RangeEncoder};

fn main() -> ExitCode {
    match std::env::args().nth(1).as_deref() {
        Some("categorical") => categorical::run(),
        Some("gaussian") => gaussian::run(),
        _ => {
            eprintln!("usage: experiments categorical|gaussian");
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
