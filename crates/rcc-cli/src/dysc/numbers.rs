//! Numbers as they are written on the command line: one, a list, or the name of an array.

use anyhow::{Context, Result, bail};
use rcc_dysc::Array;

use crate::arrays::ArrayFile;

pub struct Numbers {
    pub values: Vec<f64>,
    pub shape: Vec<usize>,
    /// That of their type.
    pub rounding: f64,
}

pub struct Source {
    pub file: Option<ArrayFile>,
    /// The coarsest of the arrays that decide which totals are possible.
    pub rounding: f64,
}

impl Source {
    pub fn read(&mut self, text: &str) -> Result<Numbers> {
        let listed = text.split(',').map(|number| number.trim().parse());
        if let Ok(values) = listed.collect::<Result<Vec<f64>, _>>() {
            return Ok(Numbers {
                shape: Vec::from_iter(text.contains(',').then_some(values.len())),
                values,
                rounding: 0.0,
            });
        }
        let Some(file) = &mut self.file else {
            bail!("{text:?} is not a number; if it names an array, give --arrays FILE");
        };
        let shape = file.shape(text)?;
        let shape = shape.ok_or_else(|| file.lacks(&format!("{text:?}")))?;
        Ok(Numbers {
            values: file.read(text, &shape)?,
            shape: shape.lengths().to_vec(),
            rounding: file.rounding(text)?,
        })
    }

    /// The numbers of `text`, whose rounding counts if it `matters`.
    pub fn array(&mut self, text: &str, matters: bool) -> Result<Array> {
        let numbers = self.read(text)?;
        if matters {
            self.rounding = self.rounding.max(numbers.rounding);
        }
        Array::new(numbers.values, &numbers.shape).context(text.to_owned())
    }
}
