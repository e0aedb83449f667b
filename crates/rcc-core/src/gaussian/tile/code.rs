//! The bytes of a tile: its kind, and then that method's code.

use rcc_entropy::{AdaptiveBit, Model, OpenChoice, RangeDecoder, RangeEncoder};

use crate::Error;
use crate::gaussian::frame::{self, Frame};
use crate::gaussian::outliers::{self, Outliers};
use crate::gaussian::{blocks, dither, exact, orc};
use crate::stages::{self, Finish, Schedule, ScheduleModels};
use crate::step::Context;

/// What gives a tile's sample back.
pub(crate) enum Code {
    Dither(dither::Code),
    Layered(Layers),
    Orc(orc::Code),
}

/// The body sends every element, and dithered values then replace the outliers.
pub(crate) struct Layers {
    /// The prior of all that follows, if it is not N(0, I). Only stages have one.
    pub frame: Option<Frame>,
    pub body: Body,
    pub outliers: Outliers,
}

pub(crate) enum Body {
    Blocks(blocks::Code),
    Trellis(Schedule, Finish, stages::Code),
    Exact(Schedule, exact::Code),
}

impl From<Body> for Code {
    fn from(body: Body) -> Self {
        Self::Layered(Layers {
            frame: None,
            body,
            outliers: Outliers::default(),
        })
    }
}

const BLOCKS: u64 = 0;
const FAITHFUL_TRELLIS: u64 = 1;
const LOSSY_TRELLIS: u64 = 2;
const DITHER: u64 = 3;
const EXACT: u64 = 4;
const ORC: u64 = 5;

/// The most elements of a tile whose kind is expected to be blocks.
const SMALL: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct Models {
    /// Of small tiles, and of the others.
    kinds: [OpenChoice<5>; 2],
    has_frame: AdaptiveBit,
    frame: frame::Models,
    schedule: ScheduleModels,
    trellis: stages::Models,
    exact: exact::Models,
    blocks: blocks::Models,
    outliers: outliers::Models,
    dither: dither::Models,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            kinds: [[24, 3, 2, 2, 1], [4, 18, 7, 2, 1]].map(|odds| OpenChoice::new(odds, 32)),
            has_frame: AdaptiveBit::new(7, 0),
            frame: frame::Models::default(),
            schedule: ScheduleModels::default(),
            trellis: stages::Models::default(),
            exact: exact::Models::default(),
            blocks: blocks::Models::default(),
            outliers: outliers::Models::default(),
            dither: dither::Models::default(),
        }
    }
}

impl Models {
    pub fn write(
        &mut self,
        range: &mut RangeEncoder,
        code: &Code,
        elements: usize,
        context: Context,
    ) {
        let kinds = &mut self.kinds[usize::from(elements > SMALL)];
        let layers = match code {
            Code::Layered(layers) => layers,
            Code::Dither(code) => {
                kinds.encode(range, DITHER);
                return self.dither.write(range, code);
            }
            Code::Orc(code) => {
                kinds.encode(range, ORC);
                return orc::write(range, code);
            }
        };
        match &layers.body {
            Body::Blocks(code) => {
                kinds.encode(range, BLOCKS);
                self.blocks.write(range, code, context.effort);
            }
            Body::Trellis(schedule, finish, code) => {
                let is_faithful = *finish == Finish::Faithful;
                kinds.encode(
                    range,
                    if is_faithful {
                        FAITHFUL_TRELLIS
                    } else {
                        LOSSY_TRELLIS
                    },
                );
                self.write_plan(range, layers.frame.as_ref(), schedule);
                self.trellis.write(range, code);
            }
            Body::Exact(schedule, code) => {
                kinds.encode(range, EXACT);
                self.write_plan(range, layers.frame.as_ref(), schedule);
                self.exact.write(range, code);
            }
        }
        self.outliers
            .write(range, &mut self.dither, &layers.outliers);
    }

    fn write_plan(&mut self, range: &mut RangeEncoder, frame: Option<&Frame>, schedule: &Schedule) {
        self.has_frame.encode(range, frame.is_some());
        if let Some(frame) = frame {
            self.frame.write(range, frame);
        }
        self.schedule.write(range, schedule);
    }

    pub fn read(
        &mut self,
        range: &mut RangeDecoder,
        elements: usize,
        context: Context,
    ) -> Result<Code, Error> {
        let kinds = &mut self.kinds[usize::from(elements > SMALL)];
        let kind = match context.version {
            2 => [BLOCKS, FAITHFUL_TRELLIS, LOSSY_TRELLIS, DITHER, ORC]
                [kinds.decode_closed(range)? as usize],
            _ => kinds.decode(range)?,
        };
        let (frame, body) = match kind {
            DITHER => return self.dither.read(range, elements, context).map(Code::Dither),
            ORC => return orc::read(range, elements).map(Code::Orc),
            BLOCKS => (
                None,
                Body::Blocks(self.blocks.read(range, elements, context.effort)?),
            ),
            FAITHFUL_TRELLIS | LOSSY_TRELLIS | EXACT => {
                let has_frame = self.has_frame.decode(range)?;
                let frame = has_frame
                    .then(|| self.frame.read(range, elements))
                    .transpose()?;
                let schedule = self.schedule.read(range)?;
                let shares = schedule.shares();
                if kind == EXACT {
                    let code = self.exact.read(range, shares, elements, context)?;
                    (frame, Body::Exact(schedule, code))
                } else {
                    let finish = if kind == FAITHFUL_TRELLIS {
                        Finish::Faithful
                    } else {
                        Finish::Lossy
                    };
                    let code = self
                        .trellis
                        .read(range, shares, finish, elements, context)?;
                    (frame, Body::Trellis(schedule, finish, code))
                }
            }
            _ => return Err(Error::UnknownMethod),
        };
        let outliers = self.outliers.read(range, elements, |range, count| {
            self.dither.read(range, count, context)
        })?;
        Ok(Code::Layered(Layers {
            frame,
            body,
            outliers,
        }))
    }
}
