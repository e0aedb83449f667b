//! Priors as they are written on the command line: `5*gamma(2, scales, high=3, weight=-1)`.

use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};
use rcc_dysc::{Array, Options, Priors, Total, calibrate};

use super::numbers::{Numbers, Source};

/// Bernoullis, by their inclusion probabilities.
const CALIBRATE: (&str, &[&str]) = ("calibrate", &["probabilities"]);

/// A prior, or an array of them, `count` times over. Each argument is a number or an array's name.
#[derive(Clone)]
pub struct Variables {
    pub count: usize,
    family: &'static str,
    parameters: Vec<String>,
    /// `low`, `high` and `weight`.
    options: [Option<String>; 3],
}

/// The arguments between the brackets that have not been taken yet.
struct Arguments<'a> {
    unnamed: Vec<String>,
    named: Vec<(&'a str, String)>,
}

impl<'a> Arguments<'a> {
    fn parse(list: &'a str) -> Result<Self> {
        // A categorical's probabilities may be in a list, as in Python.
        let is_padding = |c: char| c.is_whitespace() || "[]".contains(c);
        let bare = |text: &str| text.trim_matches(is_padding).to_owned();
        let (mut unnamed, mut named) = (Vec::new(), Vec::new());
        for argument in list.split_terminator(',') {
            match argument.split_once('=') {
                Some((name, value)) => named.push((name.trim(), bare(value))),
                None if named.is_empty() => unnamed.push(bare(argument)),
                None => bail!("unnamed arguments go before named ones"),
            }
        }
        Ok(Self { unnamed, named })
    }

    fn optional(&mut self, name: &str) -> Option<String> {
        let index = self.named.iter().position(|pair| pair.0 == name)?;
        Some(self.named.remove(index).1)
    }

    fn next(&mut self, name: &str) -> Result<String> {
        if self.unnamed.is_empty() {
            return self
                .optional(name)
                .with_context(|| format!("{name} is missing"));
        }
        Ok(self.unnamed.remove(0))
    }
}

impl FromStr for Variables {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let call = text
            .trim()
            .strip_suffix(')')
            .and_then(|call| call.split_once('('));
        let (head, list) =
            call.context("write a prior as 'poisson(5)', or several as '3*poisson(5)'")?;
        let (count, name) = head.split_once('*').unwrap_or(("1", head));
        let count = count
            .trim()
            .parse()
            .ok()
            .filter(|&count| count > 0)
            .context("the count must be a whole number, at least 1")?;
        let plain = |name: &str| name.trim().to_lowercase().replace(['-', '_'], "");
        let (family, names) = Priors::names()
            .chain([CALIBRATE])
            .find(|known| plain(known.0) == plain(name))
            .with_context(|| format!("there is no family {:?}: --help lists them", name.trim()))?;
        let mut arguments = Arguments::parse(list)?;
        let parameters = if names == ["probabilities"] && !arguments.unnamed.is_empty() {
            std::mem::take(&mut arguments.unnamed)
        } else {
            let parameters = names.iter().map(|name| arguments.next(name));
            parameters.collect::<Result<_>>()?
        };
        let options = ["low", "high", "weight"].map(|name| arguments.optional(name));
        ensure!(
            arguments.unnamed.is_empty(),
            "there are too many parameters"
        );
        if let Some((name, _)) = arguments.named.first() {
            bail!("{name} is unknown or given twice");
        }
        Ok(Self {
            count,
            family,
            parameters,
            options,
        })
    }
}

impl Variables {
    fn calibrated(&self, source: &mut Source) -> Result<Priors> {
        let Numbers {
            mut values,
            shape,
            rounding,
        } = source.read(&self.parameters.join(","))?;
        let options = Options::default().with_rounding(rounding);
        for units in values.chunks_mut(shape.last().map_or(1, |&units| units.max(1))) {
            let priors = calibrate(units, &options)?;
            units.copy_from_slice(&priors);
        }
        Ok(Priors::new("bernoulli", &[Array::new(values, &shape)?])?)
    }

    pub fn priors(&self, source: &mut Source) -> Result<Priors> {
        let numbers = self.parameters.iter().map(|text| text.parse().ok());
        let mut priors = match numbers.collect::<Option<Vec<f64>>>() {
            _ if self.family == CALIBRATE.0 => self.calibrated(source)?,
            Some(numbers) => Priors::one(self.family, &numbers)?,
            None => {
                // The parameters that are bounds, or can make a constant.
                let matters = match self.family {
                    "normal" => source.read(&self.parameters[1])?.values.contains(&0.0),
                    family => matches!(family, "uniform" | "multivariate-normal"),
                };
                let arrays = self
                    .parameters
                    .iter()
                    .map(|text| source.array(text, matters));
                Priors::new(self.family, &arrays.collect::<Result<Vec<_>>>()?)?
            }
        };
        let places = [&mut priors.low, &mut priors.high, &mut priors.weight];
        for (place, text) in places.into_iter().zip(&self.options) {
            if let Some(text) = text {
                *place = source.array(text, true)?;
            }
        }
        Ok(priors)
    }
}

/// Numbers, an array's name, or a prior.
pub fn total(text: &str, source: &mut Source) -> Result<Total> {
    if !text.contains('(') {
        return Ok(Total::Known(source.array(text, true)?));
    }
    let prior: Variables = text.parse()?;
    ensure!(prior.count == 1, "it is one prior, and takes no count");
    Ok(Total::Uncertain(prior.priors(source)?))
}
