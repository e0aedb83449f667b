//! `rcc-cli dysc`.

mod numbers;
mod outcome;
mod variables;

use std::io::{self, BufWriter, ErrorKind};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rcc_dysc::{Batch, Method};

use self::numbers::Source;
use self::outcome::Outcome;
use self::variables::Variables;
use crate::arrays::{ArrayFile, npy};
use crate::coding::parse_seed;
use crate::output::{Output, Staged, keep_apart};
use crate::shape::Shape;
use crate::terminal;

const PRIORS: &str = "\
Priors:
  normal(mean, std)  exponential(rate)  gamma(shape, scale)  lognormal(mu, sigma)  beta(a, b)
  uniform(low, high)  integer-uniform(low, high)  poisson(mean)  binomial(n, p)
  negative-binomial(r, p)  bernoulli(p)  categorical(p0, p1, ...)
  calibrate(p0, p1, ...): Bernoullis that, given their total, are 1 with these probabilities
  multivariate-normal(mean, covariance), of arrays
Each also takes low=, high= and its weight= in the sum. With --arrays, an array's name may stand for
any number: the shape (k,) makes k variables, and (P, k) or P totals make P problems.

Examples:
  rcc-cli dysc '3*gamma(2, 0.5, high=2)' 'normal(0, 1)' --total 4 --draws 1000 -o draws.csv
  rcc-cli dysc 'uniform(0, highs)' --total totals --arrays tasks.npz -o draws.npy
  rcc-cli dysc '4*poisson(3)' --sums 1,1,1,1 --total 20 --sums 1,1,0,0 --total 'poisson(12)'";

#[derive(clap::Args)]
#[command(after_help = PRIORS)]
pub struct Args {
    /// One variable's prior, such as 'poisson(5)', or several equal ones, such as '5*poisson(5)'
    #[arg(value_name = "PRIOR", required = true)]
    priors: Vec<Variables>,
    /// What the variables add up to: a number, an array's name, or a prior such as 'poisson(30)'
    #[arg(long, value_name = "S", allow_hyphen_values = true, required = true)]
    total: Vec<String>,
    /// The weights of a sum, such as 1,1,0,0, or the name of a matrix with a row for each sum. Give it
    /// as often as needed, with a --total each time
    #[arg(long, value_name = "W", allow_hyphen_values = true)]
    sums: Vec<String>,
    /// An .npz or .safetensors file with the arrays that the priors and the total name
    #[arg(long, value_name = "FILE")]
    arrays: Option<PathBuf>,
    /// How many draws to make
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1)]
    draws: usize,
    /// A number, or several such as 3,17; the same seed gives the same draws [default: a fresh one,
    /// which is reported]
    #[arg(long, value_name = "N", value_parser = parse_seed, allow_hyphen_values = true)]
    seed: Option<u64>,
    /// auto gives unweighted draws; dysc and unscaled give weighted ones
    #[arg(long, value_name = "M", default_value_t = Method::Auto)]
    method: Method,
    /// 0 is one for each core
    #[arg(long, value_name = "T", default_value_t = 0)]
    threads: usize,
    /// Where to write the draws: an array if the name ends in .npy, else CSV [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Also write the log weights, as an array
    #[arg(long, value_name = "W.npy")]
    log_weights: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long, requires = "output")]
    json: bool,
}

impl Args {
    fn batch(&self) -> Result<Batch> {
        ensure!(
            self.total.len() == self.sums.len().max(1),
            "give one --total, or one for each --sums"
        );
        let file = self.arrays.as_deref().map(ArrayFile::open).transpose()?;
        let (source, mut batch) = (
            &mut Source {
                file,
                rounding: 0.0,
            },
            Batch::default(),
        );
        for variables in &self.priors {
            batch.add(variables.priors(source)?, variables.count)?;
        }
        for (index, total) in self.total.iter().enumerate() {
            let total = variables::total(total, source).context("--total")?;
            match self.sums.get(index) {
                Some(sums) => batch.add_sums(source.array(sums, true).context("--sums")?, total)?,
                None => batch.set_total(total)?,
            }
        }
        batch.set_rounding(source.rounding)?;
        batch.set_method(self.method);
        Ok(batch)
    }

    /// The evidence is worked out only for a report that shows it.
    fn draw(&self, has_table: bool) -> Result<Outcome> {
        let seed = match self.seed {
            Some(seed) => seed,
            // Many readers of JSON keep only 53 bits of a number.
            None => getrandom::u64().context("the system has no randomness: give --seed")? >> 11,
        };
        let (start, mut batch) = (Instant::now(), self.batch()?);
        let problems = batch.problems()?;
        // Many problems would fill the memory, so each of those is set up as it is drawn.
        if problems.is_none() {
            batch.set_up(1)?;
        }
        let setup_seconds = start.elapsed().as_secs_f64();
        let evidence = self.json || has_table && problems.is_none();
        Ok(Outcome {
            result: batch.draw(self.draws, seed, self.threads, evidence)?,
            problems,
            draws: self.draws,
            variables: batch.variables(),
            method: self.method,
            seed,
            setup_seconds,
            draw_seconds: start.elapsed().as_secs_f64() - setup_seconds,
        })
    }
}

pub fn run(args: &Args) -> Result<()> {
    let (path, weighted) = (args.output.as_deref(), args.method != Method::Auto);
    let as_array = path
        .and_then(|path| path.extension())
        .is_some_and(|ending| ending.eq_ignore_ascii_case("npy"));
    ensure!(
        !(as_array && weighted) || args.log_weights.is_some(),
        "the draws of {} are wrong without their weights: add --log-weights W.npy, or write CSV",
        args.method
    );
    let input = args.arrays.as_deref();
    let output = path.map(|path| Output::new(path, input)).transpose()?;
    let weights_output = args
        .log_weights
        .as_ref()
        .map(|weights| Output::new(weights, path.into_iter().chain(input)))
        .transpose()?;
    let mut outputs = output.iter().chain(&weights_output);
    keep_apart(outputs.clone(), args.json || output.is_none())?;
    let has_table = output.is_some() && !outputs.any(Output::is_stdout);

    let outcome = args.draw(has_table)?;
    let (result, mut staged) = (&outcome.result, Vec::new());
    let rows = Vec::from_iter(outcome.problems.into_iter().chain([args.draws]));
    if let Some(output) = &weights_output {
        let shape = Shape::new(rows.clone())?;
        staged.push(output.stage(|file| npy::write(file, &shape, &result.log_weights))?);
    }
    match &output {
        Some(output) if as_array => {
            let shape = Shape::new([rows, vec![outcome.variables]].concat())?;
            staged.push(output.stage(|file| npy::write(file, &shape, &result.values))?);
        }
        Some(output) => staged.push(output.stage(|file| outcome.write_csv(file))?),
        None => match outcome.write_csv(&mut BufWriter::new(io::stdout().lock())) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
            written => written.context("cannot write to standard output")?,
        },
    }
    if args.json {
        terminal::print(outcome.json())?;
    } else if has_table {
        terminal::table(&outcome.table())?;
    } else if args.seed.is_none() {
        terminal::complain(&format!("seed {}", outcome.seed));
    }
    staged.into_iter().try_for_each(Staged::commit)
}
