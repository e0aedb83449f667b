//! The `rcc-cli` command. `docs/languages/cli.md` is its manual.

mod arrays;
mod coding;
mod decode;
mod dysc;
mod encode;
mod gaussians;
mod misspelling;
mod output;
mod partial;
mod roundtrip;
mod shape;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

/// Reverse channel coding: send a sample of a target q in about KL(q||p) bits to a receiver who
/// knows the prior p.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Write the message that sends a sample of a Gaussian target
    Encode(encode::Args),
    /// Get the sample from a message and the prior
    Decode(decode::Args),
    /// Encode and decode, then print the KL, the size, how faithful the sample is, and the times
    Roundtrip(roundtrip::Args),
    /// Draw independent variables given their sum
    Dysc(dysc::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::try_parse() {
        Ok(Command::Encode(args)) => encode::run(&args),
        Ok(Command::Decode(args)) => decode::run(&args),
        Ok(Command::Roundtrip(args)) => roundtrip::run(&args),
        Ok(Command::Dysc(args)) => dysc::run(&args),
        Err(error) => return terminal::usage(&error),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::complain(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
