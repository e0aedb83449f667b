//! Chooses how to send a tile. The choice rests on the target alone: keeping the shorter of two
//! finished codes would bias the sample.

use super::code::{Body, Code, Layers};
use super::rebuild;
use crate::gaussian::frame::Frame;
use crate::gaussian::outliers::Outliers;
use crate::gaussian::{Method, Target, blocks, dither, orc, trellis};
use crate::stages::Finish;
use crate::step::Context;
use crate::step::Effort;
use crate::{Error, memory};

/// Blocks are tried for a tile of up to this many elements,
const FEW_ELEMENTS: usize = 64;
/// or for a larger one that has sharp elements, but no more than these.
const FEW_SHARP: usize = 1024;

/// Draws a sample of `target`, and returns its code.
pub(in crate::gaussian) fn encode(
    target: Target,
    method: Method,
    finish: Finish,
    context: Context,
    sample: &mut [f64],
) -> Result<Code, Error> {
    let code = match Proposal::new(target, method, context)? {
        Proposal::Orc => return orc::encode(target, context, sample).map(Code::Orc),
        Proposal::Dither => None,
        Proposal::Blocks(mut plan) => {
            let positions = std::mem::take(&mut plan.outliers);
            let (outliers, code) = Outliers::encode(target, positions, context, |rest| {
                blocks::encode(rest, &plan, context)
            })?;
            blocks::rebuild(&code, context, sample)?;
            Some(Layers {
                frame: None,
                body: Body::Blocks(code),
                outliers,
            })
        }
        Proposal::Trellis(steering) => steering.encode(target, finish, context, sample)?,
    };
    if let Some(layers) = code {
        layers.complete(sample);
        return Ok(Code::Layered(layers));
    }
    let code = Code::Dither(dither::encode(target, context)?);
    rebuild(&code, context, sample).map(|()| code)
}

/// About how many bits [`encode`] would need.
pub(in crate::gaussian) fn estimate(
    target: Target,
    method: Method,
    context: Context,
) -> Result<f64, Error> {
    Ok(match Proposal::new(target, method, context)? {
        Proposal::Orc => return Err(Error::Argument("the method orc has no estimate".into())),
        Proposal::Dither => dither::estimate(target)?,
        Proposal::Blocks(plan) => plan.bits,
        Proposal::Trellis(steering) => steering.bits(),
    })
}

/// A method, with its plan.
enum Proposal {
    Orc,
    Dither,
    Blocks(blocks::Plan),
    Trellis(Steering),
}

impl Proposal {
    fn new(target: Target, method: Method, context: Context) -> Result<Self, Error> {
        let steering = match method {
            Method::Orc => return Ok(Self::Orc),
            Method::Dither => None,
            Method::Auto | Method::Trellis => Steering::cheapest(target, context.effort)?,
        };
        let mut bits = steering.as_ref().map_or(f64::INFINITY, Steering::bits);
        let mut proposal = steering.map_or(Self::Dither, Self::Trellis);
        if method != Method::Auto {
            return Ok(proposal);
        }
        // Under 1/16 bit an element, dithering has too little to win to be worth a pass.
        let elements = target.scale.len();
        if bits >= elements as f64 / 16.0
            && let dithered = dither::estimate(target)?
            && dithered <= bits
        {
            (proposal, bits) = (Self::Dither, dithered);
        }
        if (elements <= FEW_ELEMENTS || (1..=FEW_SHARP).contains(&blocks::sharp_count(target)))
            && let Some(plan) = blocks::Plan::new(target, bits, context)?
        {
            proposal = Self::Blocks(plan);
        }
        Ok(proposal)
    }
}

/// A plan for the trellis, perhaps within a frame.
struct Steering {
    /// The frame, with the shifts and scales within it.
    framed: Option<(Frame, [Vec<f64>; 2])>,
    plan: trellis::Plan,
}

impl Steering {
    fn cheapest(target: Target, effort: Effort) -> Result<Option<Self>, Error> {
        let plain = trellis::Plan::new(target, 0.0, effort).map(|plan| Self { framed: None, plan });
        let mut all = Vec::from_iter(plain);
        for frame in Frame::candidates(target, effort)? {
            let within = frame.enter(target)?;
            let plan = trellis::Plan::new(Target::of(&within), frame.bits(), effort);
            let framed = Some((frame, within));
            all.extend(plan.map(|plan| Self { framed, plan }));
        }
        Ok(all.into_iter().min_by(|a, b| a.bits().total_cmp(&b.bits())))
    }

    fn bits(&self) -> f64 {
        self.plan.bits + self.framed.as_ref().map_or(0.0, |(frame, _)| frame.bits())
    }

    /// There is no code if a stage of the trellis is out of reach.
    fn encode(
        self,
        target: Target,
        finish: Finish,
        context: Context,
        sample: &mut [f64],
    ) -> Result<Option<Layers>, Error> {
        let (frame, within) = self.framed.unzip();
        let target = within.as_ref().map_or(target, Target::of);
        let positions = memory::collect(self.plan.outliers(target))?;
        let (outliers, code) = Outliers::encode(target, positions, context, |rest| {
            trellis::encode(rest, &self.plan, finish, context, sample)
        })?;
        let body = code.map(|code| Body::Trellis(self.plan.schedule, finish, code));
        Ok(body.map(|body| Layers {
            frame,
            body,
            outliers,
        }))
    }
}
