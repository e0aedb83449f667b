//! The bytes of exact stages: for each, how many pieces it has, and then their aims, paths and closings.

use rcc_entropy::{
    AdaptiveBit, AdaptiveInteger, Model, RangeDecoder, RangeEncoder, Rare, Weighted,
};

use super::book::{Book, Place};
use crate::lattice::Lattice;
use crate::stages::codebook::Path;
use crate::stages::{Forecaster, Near, Reading, Share, read_path, write_path};
use crate::step::Context;
use crate::{Error, memory};

/// The odds that a closing refuses a candidate, keeps it and ends, or keeps it and goes on. They do not
/// adapt, so a decoder's work stays in proportion to the bits that it reads.
const TRIALS: Weighted = Weighted(&[6, 9, 1]);
const REFUSED: usize = 0;
const KEPT_LAST: usize = 1;
const KEPT: usize = 2;

/// What gives the sum of the stages back.
#[derive(Debug)]
pub(crate) struct Code(pub(super) Vec<Stage>);

#[derive(Debug)]
pub(super) struct Stage {
    pub share: Share,
    pub pieces: Vec<Piece>,
}

#[derive(Debug)]
pub(super) struct Piece {
    pub place: Place,
    /// The pieces of a last stage may all do without.
    pub codeword: Option<Codeword>,
    /// For each candidate of the closing, whether it is kept. The last one is.
    pub kept: Vec<bool>,
}

#[derive(Debug)]
pub(super) struct Codeword {
    pub lattice: Lattice,
    /// The aim's cell in the lattice.
    pub cell: i64,
    pub book: Book,
    pub path: Path,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Models {
    /// Each piece counts as a tile's first stage: its aim is expected near those before it.
    forecaster: Forecaster,
    /// Whether a last stage has codewords.
    coded: AdaptiveBit,
    /// The pieces of a stage, less one.
    pieces: Rare<AdaptiveInteger>,
}

impl Models {
    /// The range takes the narrowest lattice that can be drawn, and any norm up to 2^34.
    fn cells(&self, lattice: Lattice) -> Near {
        let forecast = self.forecaster.forecast(0, Share::WHOLE);
        Near {
            centre: forecast.norm / lattice.width - lattice.offset,
            spread: forecast.spread / lattice.width,
            values: -(1 << 60)..1 << 60,
        }
    }

    fn learn(&mut self, aim: f64) {
        let reading = Reading {
            norm: aim.max(0.0),
            noise: 1.0,
        };
        self.forecaster.learn(0, Share::WHOLE, reading);
    }

    pub fn write(&mut self, range: &mut RangeEncoder, code: &Code) {
        for Stage { share, pieces } in &code.0 {
            if share.is_last() {
                self.coded.encode(range, pieces[0].codeword.is_some());
            }
            self.pieces.encode(range, pieces.len() as u64 - 1);
            for piece in pieces {
                if let Some(Codeword {
                    lattice,
                    cell,
                    book,
                    path,
                }) = &piece.codeword
                {
                    self.cells(*lattice).encode(range, *cell);
                    self.learn(lattice.point(*cell));
                    if piece.place.is_closed {
                        lengths(book).encode(range, path.length as i64);
                    }
                    write_path(range, path);
                }
                for (number, &is_kept) in (1..).zip(&piece.kept) {
                    let kept = if number == piece.kept.len() {
                        KEPT_LAST
                    } else {
                        KEPT
                    };
                    { TRIALS }.encode(range, if is_kept { kept } else { REFUSED });
                }
            }
        }
    }

    pub fn read(
        &mut self,
        range: &mut RangeDecoder,
        shares: Vec<Share>,
        elements: usize,
        context: Context,
    ) -> Result<Code, Error> {
        let stages = shares.into_iter().enumerate().map(|(stage, share)| {
            let has_codeword = !share.is_last() || self.coded.decode(range)?;
            let last = self.pieces.decode(range)?;
            Error::unless(last < elements as u64)?;
            let pieces = (0..=last as usize).map(|piece| {
                let place = Place::new(context.key, stage, piece, share.is_last());
                let codeword = has_codeword.then(|| self.read_codeword(range, place, context));
                let codeword = codeword.transpose()?;
                let (mut kept, mut goes_on) = (Vec::new(), place.is_closed);
                while goes_on {
                    let trial = { TRIALS }.decode(range)?;
                    memory::push(&mut kept, trial != REFUSED)?;
                    goes_on = trial != KEPT_LAST;
                }
                Ok::<_, Error>(Piece {
                    place,
                    codeword,
                    kept,
                })
            });
            memory::try_collect(pieces).map(|pieces| Stage { share, pieces })
        });
        memory::try_collect(stages).map(Code)
    }

    fn read_codeword(
        &mut self,
        range: &mut RangeDecoder,
        place: Place,
        context: Context,
    ) -> Result<Codeword, Error> {
        let lattice = place.lattice();
        let cell = self.cells(lattice).decode(range)?;
        self.learn(lattice.point(cell));
        let book = Book::new(place, lattice.point(cell), context.effort);
        let length = match place.is_closed {
            true => lengths(&book).decode(range)? as usize,
            false => book.codebook.capacity,
        };
        let path = read_path(range, length)?;
        Ok(Codeword {
            lattice,
            cell,
            book,
            path,
        })
    }
}

fn lengths(book: &Book) -> Near {
    Near {
        centre: book.length,
        spread: book.spread,
        values: book.codebook.lead as i64..book.codebook.capacity as i64 + 1,
    }
}
