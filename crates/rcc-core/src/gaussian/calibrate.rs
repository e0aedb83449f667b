//! Measures the Gaussian constants of [`cost`], each on targets where it stands out.

use std::f64::consts::LOG2_E;

use super::tile::{self, Body, Code};
use super::{Method, Target, energy};
use crate::cost::fit::{Point, context, report, size};
use crate::cost::{self, Overhead};
use crate::random::{Key, Purpose, Stream};
use crate::runtime::Runtime;
use crate::stages::{Finish, Single};

/// Sends a tile whose `element` gives each shift and scale. `slopes` sees its code.
fn send<const N: usize>(
    seed: usize,
    method: Method,
    count: usize,
    element: impl Fn(usize, &mut Stream) -> (f64, f64),
    slopes: impl Fn(Option<&Body>) -> [f64; N],
) -> Point<N> {
    let (runtime, mut stream) = (
        Runtime::new(1),
        Key::new(!seed as u64).stream(Purpose::Encoder),
    );
    let context = context(seed as u64, 5, &runtime);
    let arrays: [Vec<_>; 2] =
        <(_, _)>::from_iter((0..count).map(|i| element(i, &mut stream))).into();
    let (target, sample) = (Target::of(&arrays), &mut vec![0.0; count]);
    let code = tile::encode(target, method, Finish::Faithful, context, sample).unwrap();
    Point {
        bits: size(|range| tile::Models::default().write(range, &code, count, context)),
        estimate: tile::estimate(target, method, context).unwrap(),
        slopes: slopes(match &code {
            Code::Layered(layers) => Some(&layers.body),
            _ => None,
        }),
    }
}

fn report_overhead(name: &str, now: Overhead, points: impl Iterator<Item = Point<2>>) {
    report(
        [
            (&format!("{name}.fixed"), now.fixed),
            (&format!("{name}.each"), now.each),
        ],
        points,
    );
}

/// The slopes of an overhead for the best stages or the blocks of a body.
fn parts(body: Option<&Body>) -> [f64; 2] {
    match body {
        Some(Body::Trellis(schedule, ..)) => [1.0, schedule.splits.len() as f64],
        Some(Body::Blocks(code)) => [1.0, code.blocks.len() as f64],
        _ => [0.0; 2],
    }
}

/// An element of a trained autoencoder.
fn latent(least: f64, stream: &mut Stream) -> (f64, f64) {
    let scale = libm::pow(least, stream.uniform());
    ((1.0 - scale * scale).sqrt() * stream.normal(), scale)
}

#[test]
#[ignore = "run by benches/calibrate"]
fn paths() {
    const COUNT: usize = 1 << 16;
    let (runtime, direction) = (Runtime::new(1), vec![1.0; COUNT]);
    let point = |seed: u64| {
        let (length, extra) = [(32, 4), (256, 4), (2000, 4), (16384, 0)][seed as usize % 4];
        let effort = 1 + seed as u32 / 4 % 6;
        let (context, mut sample) = (context(seed, effort, &runtime), vec![0.0; COUNT]);
        let stage = Single::new(length, COUNT, context.effort).unwrap();
        let bits = size(|range| {
            stage
                .encode(&direction, context, range, &mut sample)
                .unwrap()
        });
        let along = sample.iter().sum::<f64>() / energy(&direction).sqrt();
        let states = f64::from(5 + effort + extra) - cost::LOSS_STATES;
        let of_loss = cost::ideal_bits(along, COUNT) / states;
        Point {
            bits,
            estimate: cost::path_bits(along, COUNT, 5 + effort + extra),
            slopes: [of_loss, of_loss * cost::LOSS / states, 1.0],
        }
    };
    let constants = [
        ("LOSS", cost::LOSS),
        ("LOSS_STATES", cost::LOSS_STATES),
        ("ENDS", cost::ENDS),
    ];
    report(constants, (0..240).map(point));
}

#[test]
#[ignore = "run by benches/calibrate"]
fn stages() {
    let point = |seed| {
        let along = [0.0, 1.0, 4.0, 8.0][seed % 4];
        let slopes = |_: Option<&Body>| [cost::coded_part(along), 1.0];
        send(
            seed,
            Method::Trellis,
            1024,
            |_, _| (along / 32.0, 1.0),
            slopes,
        )
    };
    report(
        [("AIM", cost::AIM), ("TILE", cost::TILE)],
        (0..2000).map(point),
    );
    let point = |seed| {
        let least = [0.9, 0.5, 0.1][seed % 3];
        send(
            seed,
            Method::Trellis,
            128 << (seed % 4),
            |_, stream| latent(least, stream),
            parts,
        )
    };
    report_overhead("BEST_STAGES", cost::BEST_STAGES, (0..600).map(point));
}

#[test]
#[ignore = "run by benches/calibrate"]
fn blocks() {
    let point = |seed| {
        send(
            seed,
            Method::Auto,
            2 + seed % 30,
            |_, stream| latent(0.1, stream),
            parts,
        )
    };
    report_overhead("BLOCKS", cost::BLOCKS, (0..600).map(point));
}

#[test]
#[ignore = "run by benches/calibrate"]
fn outliers_and_frames() {
    let point = |seed| {
        let count = 1 + seed % 16;
        let element = |i: usize, stream: &mut Stream| match i % (4096 / count) == 99 {
            true => (
                10.0 + 30.0 * stream.uniform(),
                libm::pow(0.01, stream.uniform()),
            ),
            false => (0.0, 1.0),
        };
        send(seed, Method::Trellis, 4096, element, |_| {
            [1.0, count as f64]
        })
    };
    report_overhead("OUTLIERS", cost::OUTLIERS, (0..400).map(point));
    let point = |seed| {
        let (shift, scale) = [(0.0, 0.3), (0.0, 3.0), (1.0, 0.001)][seed % 3];
        let element = |_, stream: &mut Stream| (shift * stream.normal(), scale);
        send(seed, Method::Trellis, 128, element, |_| [1.0, shift])
    };
    report(
        [("FRAME", cost::FRAME), ("CENTRES", cost::CENTRES)],
        (0..600).map(point),
    );
}

#[test]
#[ignore = "run by benches/calibrate"]
fn dithering() {
    let point = |seed| {
        let classes = 1 + seed % 8;
        let element =
            |i, stream: &mut Stream| (stream.normal(), 0.1 / f64::from(1 << (i % classes)));
        send(seed, Method::Dither, 64, element, |_| [1.0, classes as f64])
    };
    report_overhead("CLASSES", cost::CLASSES, (0..2000).map(point));
    let point = |seed| {
        let root = 1.0 / f64::from(1 << (seed % 6));
        let slope = 4096.0 * LOG2_E / 2.0 * root / libm::exp2(2.0 * cost::cell_bits(root * root));
        send(
            seed,
            Method::Dither,
            4096,
            |_, stream| (root * stream.normal(), 1.0),
            |_| [slope],
        )
    };
    report([("NARROW", cost::NARROW)], (0..120).map(point));
}
