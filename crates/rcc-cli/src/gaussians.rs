//! The target and the prior, from a file's arrays to what the codec takes.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rcc_codec::{Error, Gaussian, Values};

use crate::arrays::{ArrayFile, reserve};
use crate::misspelling::{extends, looks_like};
use crate::shape::Shape;

const NAMES: [&str; 4] = ["q_mean", "q_std", "p_mean", "p_std"];
const TARGET: &[&str] = NAMES.split_at(2).0;
const PRIOR: &[&str] = NAMES.split_at(2).1;

/// A target and a prior, broadcast to one shape. Arrays that were not read are a standard normal's.
pub struct Gaussians {
    /// The sample's.
    pub shape: Shape,
    /// The parts of the prior that came from the file.
    pub prior_read: Vec<&'static str>,
    /// In the order of [`NAMES`].
    arrays: [Array; 4],
}

struct Array {
    /// As stored, to name an element as the user would.
    shape: Shape,
    /// One for each element of the sample, or one for all.
    values: Vec<f64>,
}

impl Gaussians {
    /// Reads what an encoder knows.
    pub fn read(path: &Path) -> Result<Self> {
        let file = &mut ArrayFile::open(path)?;
        for name in TARGET {
            file.shape(name)?.ok_or_else(|| file.lacks(name))?;
        }
        let shapes = shapes(file, &NAMES)?;
        Self::load(file, &NAMES, broadcast(&shapes)?)
    }

    /// Reads what a decoder knows. Unless `shape` is given, a target in the file lends its own.
    pub fn read_prior(path: &Path, shape: Option<&Shape>) -> Result<Self> {
        let file = &mut ArrayFile::open(path)?;
        let shapes = shapes(file, if shape.is_some() { PRIOR } else { &NAMES })?;
        // With other names for its arrays, the file would pass for a standard normal.
        if shapes.is_empty() && file.shape("q_mean")?.is_none() {
            return Err(file.lacks("p_mean, p_std or q_mean"));
        }
        let Some(whole) = shape else {
            return Self::load(file, PRIOR, broadcast(&shapes)?);
        };
        for (name, own) in &shapes {
            ensure!(
                own.broadcasts_with(whole) && own.broadcast(whole)? == *whole,
                "{name} has shape {own}, which does not broadcast to --shape {whole}"
            );
        }
        Self::load(file, PRIOR, whole.clone())
    }

    /// Both are N(0, 1).
    pub fn standard(shape: Shape) -> Self {
        let scalar = |value| Array {
            shape: Shape::default(),
            values: vec![value],
        };
        Self {
            shape,
            prior_read: Vec::new(),
            arrays: [0.0, 1.0, 0.0, 1.0].map(scalar),
        }
    }

    fn load(file: &mut ArrayFile, names: &[&str], shape: Shape) -> Result<Self> {
        let mut loaded = Self::standard(shape);
        for (name, array) in NAMES.into_iter().zip(&mut loaded.arrays) {
            if !names.contains(&name) {
                continue;
            }
            if let Some(shape) = file.shape(name)? {
                let values = file.read(name, &loaded.shape)?;
                *array = Array { shape, values };
                loaded
                    .prior_read
                    .extend(PRIOR.iter().find(|&&part| part == name));
            } else if let Some(other) = file.names().iter().find(|other| looks_like(other, name)) {
                let path = file.path.display();
                bail!(
                    "{path} has no {name}, but {other:?} looks like it: rename it, or add {name}"
                );
            }
            if let Some(other) = file.names().iter().find(|other| extends(other, name)) {
                let path = file.path.display();
                bail!(
                    "{path} has {other:?}, which would be ignored: apply it to {name}, or rename it"
                );
            }
        }
        Ok(loaded)
    }

    pub fn target(&self) -> Gaussian<'_> {
        Gaussian {
            mean: self.arrays[0].values(),
            std: self.arrays[1].values(),
        }
    }

    pub fn prior(&self) -> Gaussian<'_> {
        Gaussian {
            mean: self.arrays[2].values(),
            std: self.arrays[3].values(),
        }
    }

    /// `q_mean`, `q_std`, `p_mean` and `p_std` at one element of the sample.
    pub fn element(&self, index: usize) -> [f64; 4] {
        self.arrays
            .each_ref()
            .map(|array| array.values[index.min(array.values.len() - 1)])
    }

    /// Room for a sample.
    pub fn blank_sample(&self) -> Result<Vec<f64>> {
        let mut sample = reserve(self.shape.count())?;
        sample.resize(self.shape.count(), 0.0);
        Ok(sample)
    }

    /// Restates the codec's error with coordinates in the stored array in place of a flat index.
    pub fn explain(&self, error: Error) -> anyhow::Error {
        if let Some(fault) = error.fault()
            && let Some(which) = NAMES.iter().position(|&name| name == fault.array)
        {
            let subscript = self.arrays[which].shape.subscript(&self.shape, fault.index);
            return anyhow!("{}{subscript} {}", fault.array, fault.reason);
        }
        error.into()
    }
}

impl Array {
    fn values(&self) -> Values<'_> {
        match self.values[..] {
            [value] => Values::Scalar(value),
            _ => Values::F64(&self.values),
        }
    }
}

/// The shapes of those of `names` that the file has.
fn shapes<'a>(file: &mut ArrayFile, names: &[&'a str]) -> Result<Vec<(&'a str, Shape)>> {
    let mut shapes = Vec::new();
    for &name in names {
        shapes.extend(file.shape(name)?.map(|shape| (name, shape)));
    }
    Ok(shapes)
}

fn broadcast(shapes: &[(&str, Shape)]) -> Result<Shape> {
    let mut whole = Shape::default();
    for (i, (name, shape)) in shapes.iter().enumerate() {
        let clash = shapes[..i]
            .iter()
            .find(|(_, other)| !shape.broadcasts_with(other));
        if let Some((other_name, other)) = clash {
            bail!("{name} has shape {shape}, which does not broadcast with {other_name}'s {other}");
        }
        whole = whole
            .broadcast(shape)
            .with_context(|| format!("cannot broadcast {name}"))?;
    }
    Ok(whole)
}
