//! `rcc-cli decode`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::arrays::npy;
use crate::coding::Coding;
use crate::gaussians::Gaussians;
use crate::output::Output;
use crate::shape::Shape;

#[derive(clap::Args)]
pub struct Args {
    /// The message
    #[arg(value_name = "IN.rcc")]
    input: PathBuf,
    /// An .npz or .safetensors file with p_mean (0) and p_std (1)
    #[arg(long, value_name = "P.npz")]
    prior: PathBuf,
    /// Where to write the sample, as float64
    #[arg(short, long, value_name = "Z.npy")]
    output: PathBuf,
    /// The sample's shape, such as 3,32,32 [default: that of the arrays in P.npz]
    #[arg(long)]
    shape: Option<Shape>,
    #[command(flatten)]
    coding: Coding,
}

pub fn run(args: &Args) -> Result<()> {
    let output = Output::new(&args.output, [args.input.as_path(), &args.prior])?;
    let name = args.input.display();
    let message = fs::read(&args.input).with_context(|| format!("cannot read {name}"))?;
    let input = Gaussians::read_prior(&args.prior, args.shape.as_ref())?;
    let decoded = args
        .coding
        .decode(&message, &input)
        .with_context(|| format!("cannot decode {name}"))?;
    output
        .stage(|file| npy::write(file, &input.shape, &decoded.sample))?
        .commit()
}
