//! The bytes of a Gaussian step: its form, and then that form's code.

use rcc_entropy::{AdaptiveChoice, Model, RangeDecoder, RangeEncoder};

use super::{Gaussian, budget, tiles};
use crate::Error;
use crate::step::Context;

/// The forms of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Tiles,
    /// One stage of the trellis, which takes a whole budget.
    Filled,
    /// Blocks, whose indices take a whole budget.
    Picked,
}

/// The entropy models of Gaussian steps.
#[derive(Clone, Debug)]
pub struct Models {
    form: AdaptiveChoice<3>,
    pub(super) tiles: tiles::Models,
    pub(super) budget: budget::Models,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            form: AdaptiveChoice::new([27, 3, 2], 64),
            tiles: tiles::Models::default(),
            budget: budget::Models::default(),
        }
    }
}

impl Models {
    pub(super) fn write_form(&mut self, range: &mut RangeEncoder, form: Form) {
        self.form.encode(range, form as usize);
    }

    pub(super) fn read(
        &mut self,
        range: &mut RangeDecoder,
        prior: Gaussian,
        elements: usize,
        context: Context,
    ) -> Result<tiles::Code, Error> {
        let start = range.spent();
        let form = match context.version {
            1 => Form::Tiles,
            _ => [Form::Tiles, Form::Filled, Form::Picked][self.form.decode(range)?],
        };
        let read_body = match form {
            Form::Tiles => return tiles::read(prior, elements, context, &mut self.tiles, range),
            Form::Filled => budget::read_filled,
            Form::Picked => budget::read_picked,
        };
        let length = self.budget.read(range, start)?;
        let body = read_body(range, length, budget::live(prior, elements)?, context)?;
        Ok(tiles::Code::whole(elements, body.into()))
    }
}
