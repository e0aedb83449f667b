//! Chooses how to send a tile. The choice rests on the target alone: keeping the shorter of two
//! finished codes would bias the sample.

use super::code::{Body, Code, Layers};
use super::rebuild;
use crate::gaussian::frame::Frame;
use crate::gaussian::outliers::Outliers;
use crate::gaussian::{Method, Target, blocks, dither, exact, orc, trellis};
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
        Proposal::Trellis(steering) => steering.encode(target, context, |rest, plan| {
            let code = trellis::encode(rest, plan, finish, context, sample)?;
            Ok(code.map(|code| Body::Trellis(plan.schedule.clone(), finish, code)))
        })?,
        Proposal::Exact(steering) => steering.encode(target, context, |rest, plan| {
            let code = exact::encode(rest, plan, context, sample)?;
            Ok(Some(Body::Exact(plan.schedule.clone(), code)))
        })?,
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
        Proposal::Trellis(steering) | Proposal::Exact(steering) => steering.bits(),
    })
}

/// A method, with its plan.
enum Proposal {
    Orc,
    Dither,
    Blocks(blocks::Plan),
    Trellis(Steering),
    Exact(Steering),
}

impl Proposal {
    fn new(target: Target, method: Method, context: Context) -> Result<Self, Error> {
        let steering = match method {
            Method::Orc => return Ok(Self::Orc),
            Method::Dither => None,
            _ => Steering::cheapest(target, method, context.effort)?,
        };
        let mut bits = steering.as_ref().map_or(f64::INFINITY, Steering::bits);
        let mut proposal = match steering {
            Some(steering) if method == Method::Exact => Self::Exact(steering),
            Some(steering) => Self::Trellis(steering),
            None => Self::Dither,
        };
        if !matches!(method, Method::Auto | Method::Exact) {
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
        if method == Method::Auto
            && (elements <= FEW_ELEMENTS || (1..=FEW_SHARP).contains(&blocks::sharp_count(target)))
            && let Some(plan) = blocks::Plan::new(target, bits, context)?
        {
            proposal = Self::Blocks(plan);
        }
        Ok(proposal)
    }
}

/// A plan for stages, perhaps within a frame.
struct Steering {
    /// The frame, with the shifts and scales within it.
    framed: Option<(Frame, [Vec<f64>; 2])>,
    plan: trellis::Plan,
}

impl Steering {
    fn cheapest(target: Target, method: Method, effort: Effort) -> Result<Option<Self>, Error> {
        let is_exact = method == Method::Exact;
        let planning = if is_exact {
            exact::planning(effort)
        } else {
            effort
        };
        let plain =
            trellis::Plan::new(target, 0.0, planning).map(|plan| Self { framed: None, plan });
        let mut all = Vec::from_iter(plain);
        for frame in Frame::candidates(target, effort)? {
            let within = frame.enter(target)?;
            let plan = trellis::Plan::new(Target::of(&within), frame.bits(), planning);
            let framed = Some((frame, within));
            all.extend(plan.map(|plan| Self { framed, plan }));
        }
        if is_exact {
            for Self { plan, .. } in &mut all {
                plan.bits = exact::estimate(plan, effort);
            }
        }
        Ok(all.into_iter().min_by(|a, b| a.bits().total_cmp(&b.bits())))
    }

    fn bits(&self) -> f64 {
        self.plan.bits + self.framed.as_ref().map_or(0.0, |(frame, _)| frame.bits())
    }

    /// `stages` sends all but the outliers. There is no code if it finds a stage out of reach.
    fn encode(
        self,
        target: Target,
        context: Context,
        stages: impl FnOnce(Target, &trellis::Plan) -> Result<Option<Body>, Error>,
    ) -> Result<Option<Layers>, Error> {
        let (frame, within) = self.framed.unzip();
        let target = within.as_ref().map_or(target, Target::of);
        let positions = memory::collect(self.plan.outliers(target))?;
        let (outliers, body) =
            Outliers::encode(target, positions, context, |rest| stages(rest, &self.plan))?;
        Ok(body.map(|body| Layers {
            frame,
            body,
            outliers,
        }))
    }
}
