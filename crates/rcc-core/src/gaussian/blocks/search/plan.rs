//! Cuts a tile into blocks, each as large as the effort can search.
//!
//! The cuts rest on the target and the shuffle, and never on a candidate.

use std::f64::consts::{LN_2, LOG2_E};

use super::reach::{Load, SHARP};
use crate::cost;
use crate::gaussian::Target;
use crate::gaussian::blocks::code::sizes;
use crate::gaussian::blocks::rebuild::order;
use crate::gaussian::outliers::Tally;
use crate::memory::{self, OutOfMemory};
use crate::step::Context;

/// How much more work an element may take in a block of its own, in nats. Dithering it would cost
/// some 20 bits more.
const LENIENCE: f64 = 2.5;

/// How to send a tile in blocks.
pub(crate) struct Plan {
    pub(super) order: Vec<usize>,
    pub(super) sizes: Vec<usize>,
    /// The rising positions of the elements that no block can take.
    pub outliers: Vec<usize>,
    /// The estimated size.
    pub bits: f64,
}

/// How many elements are sharp.
pub(in crate::gaussian) fn sharp_count(target: Target) -> usize {
    target.scale.iter().filter(|&&scale| scale < SHARP).count()
}

impl Plan {
    /// There is no plan if it would take `rival` bits or more.
    pub(in crate::gaussian) fn new(
        target: Target,
        rival: f64,
        context: Context,
    ) -> Result<Option<Self>, OutOfMemory> {
        let most_work = (13.5 + f64::from(context.effort.level())) * LN_2;
        let order = order(context.key, 0, target.scale.len())?;
        let (mut tally, mut outliers, mut blocks) = (Tally::default(), Vec::new(), Vec::new());
        let mut is_idle = memory::filled(true, order.len())?;
        for (position, (shift, scale)) in target.elements().enumerate() {
            if (shift, scale) == (0.0, 1.0) {
                continue;
            }
            // Most elements of a large tile are too near the prior to need the test.
            let mut load = Load::default();
            if shift.abs() > 0.5 || (scale - 1.0).abs() > 0.1 {
                load.add(shift, scale);
            }
            is_idle[position] =
                load.soft_count + load.peaked_count > 0 && load.work() > most_work + LENIENCE;
            if is_idle[position] {
                tally.add(1.0, shift * shift, scale * scale);
                memory::push(&mut outliers, position)?;
            }
        }

        let (mut rest, mut bits) = (
            &order[..],
            tally.bits(order.len() as f64) + cost::BLOCKS.fixed,
        );
        while !rest.is_empty() && bits < rival {
            let (mut load, mut taken, mut nats) = (Load::default(), 0, 0.0);
            for size in sizes().map(|size| size.min(rest.len())) {
                let before = load.soft_count + load.peaked_count;
                for &position in rest[taken..size]
                    .iter()
                    .filter(|&&position| !is_idle[position])
                {
                    load.add(target.shift[position], target.scale[position]);
                }
                let count = load.soft_count + load.peaked_count;
                if size == taken || count > before.max(1) && load.work() > most_work {
                    break;
                }
                (taken, nats) = (size, load.all.nats);
            }
            memory::push(&mut blocks, taken)?;
            rest = &rest[taken..];
            bits += nats * LOG2_E + cost::BLOCKS.each;
        }
        Ok((bits < rival).then_some(Self {
            order,
            sizes: blocks,
            outliers,
            bits,
        }))
    }
}
