//! The bytes of a Gaussian step: its form, and then that form's code.

use rcc_entropy::{Model, OpenChoice, RangeDecoder, RangeEncoder};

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

impl Form {
    /// Every form, by its number.
    const ALL: [Self; 3] = [Self::Tiles, Self::Filled, Self::Picked];
}

/// The form of a step that goes by the digits of its quantiles. Only a continuous step reads it.
const DIGITS: u64 = 3;

/// The entropy models of Gaussian steps.
#[derive(Clone, Debug)]
pub struct Models {
    form: OpenChoice<3>,
    pub(super) tiles: tiles::Models,
    pub(super) budget: budget::Models,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            form: OpenChoice::new([27, 3, 2], 64),
            tiles: tiles::Models::default(),
            budget: budget::Models::default(),
        }
    }
}

impl Models {
    pub(super) fn write_form(&mut self, range: &mut RangeEncoder, form: Form) {
        self.form.encode(range, form as u64);
    }

    pub(crate) fn write_digits(&mut self, range: &mut RangeEncoder) {
        self.form.encode(range, DIGITS);
    }

    /// Reads the form if it is that of digits, and tells whether it is.
    pub(crate) fn read_digits(
        &mut self,
        range: &mut RangeDecoder,
        version: u8,
    ) -> Result<bool, Error> {
        let next = self
            .form
            .clone()
            .decode(&mut range.reread(range.bookmark()));
        Ok(version > 2 && next == Ok(DIGITS) && self.form.decode(range)? == DIGITS)
    }

    fn read_form(&mut self, range: &mut RangeDecoder, version: u8) -> Result<Form, Error> {
        let number = match version {
            2 => self.form.decode_closed(range)?,
            _ => self.form.decode(range)?,
        };
        let form = Form::ALL.into_iter().find(|&form| form as u64 == number);
        form.ok_or(Error::UnknownMethod)
    }

    pub(super) fn read(
        &mut self,
        range: &mut RangeDecoder,
        prior: Gaussian,
        elements: usize,
        context: Context,
    ) -> Result<tiles::Code, Error> {
        let start = range.spent();
        let read_body = match self.read_form(range, context.version)? {
            Form::Tiles => return tiles::read(prior, elements, context, &mut self.tiles, range),
            Form::Filled => budget::read_filled,
            Form::Picked => budget::read_picked,
        };
        let length = self.budget.read(range, start)?;
        let body = read_body(range, length, budget::live(prior, elements)?, context)?;
        Ok(tiles::Code::whole(elements, body.into()))
    }
}
