//! The bytes of stages: for each, what fixes its codebook, and then its path.

mod forecast;
mod near;
mod path;
mod schedule;

use rcc_entropy::{AdaptiveBit, AdaptiveInteger, Model, RangeDecoder, RangeEncoder, Rare};

use super::along;
use super::books::{Books, Length, SPACING};
use super::codebook::{Codebook, Path};
use super::radius::Radius;
use super::schedule::Share;
use crate::lattice::Lattice;
use crate::step::Context;
use crate::{Error, memory};
use forecast::Forecast;
pub(crate) use forecast::{Forecaster, Reading};
pub(crate) use near::Near;
pub(crate) use path::{read_path, write_path};
pub(crate) use schedule::ScheduleModels;

/// What the stages are to achieve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finish {
    /// The law of the target. The last stage is aimed, and makes up for the others.
    Faithful,
    /// Nearness to the target for the fewest bits. All stages are best ones.
    Lossy,
}

impl Finish {
    /// The noise of a best stage along its mean.
    pub(super) fn draw(self, context: Context, stage: usize) -> f64 {
        match self {
            Self::Faithful => along::draw(context, stage),
            Self::Lossy => 0.0,
        }
    }
}

/// What gives the sum of the stages back.
#[derive(Clone, Debug)]
pub(crate) struct Code {
    /// The variance of each stage.
    pub shares: Vec<Share>,
    /// A stage without a codeword is a shared draw from the prior. Only the last may be.
    pub stages: Vec<Option<Codeword>>,
}

/// What gives a stage's sample back.
#[derive(Clone, Debug)]
pub(crate) struct Codeword {
    pub book: Codebook,
    pub path: Path,
    /// The norm of the sample, negative if it points away from the codeword.
    pub radius: f64,
    pub label: Label,
}

/// How a message tells a stage's codebook and radius.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Label {
    /// The path is as long as this distance says, and the radius is typical of that length.
    Best(usize),
    /// The sample's component along the mean is a point of a lattice, and the path has any length.
    Aimed {
        point: Point,
        /// How many codebooks were too short.
        slack: u64,
        length: Length,
    },
    /// By other means.
    Given,
}

/// A point of one of a stage's lattices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    /// How many lattices come before it.
    pub skipped: u64,
    pub lattice: Lattice,
    pub cell: i64,
}

impl Point {
    pub fn along(self) -> f64 {
        self.lattice.point(self.cell)
    }
}

impl Label {
    fn reading(self) -> Reading {
        let (norm, noise) = match self {
            Self::Best(distance) => (SPACING * distance as f64, SPACING * SPACING / 12.0),
            Self::Aimed { point, .. } => (point.along().max(0.0), 1.0),
            Self::Given => unreachable!("such a stage is not one of a sequence"),
        };
        Reading { norm, noise }
    }
}

fn distances(forecast: Forecast) -> Near {
    Near {
        centre: forecast.norm / SPACING,
        spread: forecast.spread / SPACING,
        values: 0..1 << 10,
    }
}

fn cells(forecast: Forecast, lattice: Lattice) -> Near {
    Near {
        centre: forecast.norm / lattice.width - lattice.offset,
        spread: forecast.spread / lattice.width,
        values: -(1 << 19)..1 << 19,
    }
}

fn lengths(length: Length, book: Codebook) -> Near {
    Near {
        centre: length.mean,
        spread: length.spread,
        values: book.lead as i64..book.capacity as i64 + 1,
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Models {
    forecaster: Forecaster,
    coded: AdaptiveBit,
    skipped: Rare<AdaptiveInteger>,
    slack: Rare<AdaptiveInteger>,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            forecaster: Forecaster::default(),
            coded: AdaptiveBit::new(0, 3),
            skipped: Rare::default(),
            slack: Rare::default(),
        }
    }
}

impl Models {
    pub fn write(&mut self, range: &mut RangeEncoder, code: &Code) {
        for (index, (stage, &share)) in code.stages.iter().zip(&code.shares).enumerate() {
            if share.is_last() {
                self.coded.encode(range, stage.is_some());
            }
            let Some(codeword) = stage else { break };
            let forecast = self.forecaster.forecast(index, share);
            match codeword.label {
                Label::Best(distance) => distances(forecast).encode(range, distance as i64),
                Label::Aimed {
                    point,
                    slack,
                    length,
                } => {
                    self.skipped.encode(range, point.skipped);
                    cells(forecast, point.lattice).encode(range, point.cell);
                    self.slack.encode(range, slack);
                    lengths(length, codeword.book).encode(range, codeword.path.length as i64);
                }
                Label::Given => {}
            }
            write_path(range, &codeword.path);
            (self.forecaster).learn(index, share, codeword.label.reading());
        }
    }

    pub fn read(
        &mut self,
        range: &mut RangeDecoder,
        shares: Vec<Share>,
        finish: Finish,
        elements: usize,
        context: Context,
    ) -> Result<Code, Error> {
        let books = Books::new(elements, shares.len(), context.effort);
        let mut stages = memory::with_capacity(shares.len())?;
        for (index, &share) in shares.iter().enumerate() {
            if share.is_last() && !self.coded.decode(range)? {
                stages.push(None);
                break;
            }
            let forecast = self.forecaster.forecast(index, share);
            let codeword = if share.is_last() && finish == Finish::Faithful {
                self.read_aimed(range, books, forecast, index, context)?
            } else {
                let distance = distances(forecast).decode(range)? as usize;
                let book = books.of_distance(distance, finish.draw(context, index));
                let book = book.ok_or(Error::CORRUPT)?;
                Codeword {
                    book,
                    path: read_path(range, book.capacity)?,
                    radius: Radius::new(context, index).typical(book),
                    label: Label::Best(distance),
                }
            };
            (self.forecaster).learn(index, share, codeword.label.reading());
            stages.push(Some(codeword));
        }
        Ok(Code { shares, stages })
    }

    fn read_aimed(
        &mut self,
        range: &mut RangeDecoder,
        books: Books,
        forecast: Forecast,
        stage: usize,
        context: Context,
    ) -> Result<Codeword, Error> {
        let skipped = self.skipped.decode(range)?;
        let lattice = along::lattice(context, stage, skipped);
        let point = Point {
            skipped,
            lattice,
            cell: cells(forecast, lattice).decode(range)?,
        };
        let (shared, slack) = (Radius::new(context, stage), self.slack.decode(range)?);
        let aimed = books.aimed(point.along(), &shared, slack);
        let (book, length) = aimed.ok_or(Error::CORRUPT)?;
        let bits = lengths(length, book).decode(range)? as usize;
        Ok(Codeword {
            book,
            path: read_path(range, bits)?,
            radius: shared.aimed(book, point.along()),
            label: Label::Aimed {
                point,
                slack,
                length,
            },
        })
    }
}
