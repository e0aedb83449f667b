//! Correlated Gaussians: the law and the size, as seen in the basis where the target is diagonal.

mod support;

use rcc_codec::Argument::Integer;
use rcc_codec::{Batch, Decoder, Encoder, Error, Gaussian, Method, Options, Step, derive_seed};
use rcc_core::random::{Key, Purpose};
use rcc_core::simd::Tier;
use support::{Case, bits, using};

const LIMIT: f64 = 4.5;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// A diagonal case, cut into vectors that are each turned by one random basis and coloured by one root.
struct Turned {
    case: Case,
    size: usize,
    basis: Vec<f64>,
    root: Vec<f64>,
    mean: Vec<f64>,
}

impl Turned {
    fn new(case: Case, size: usize) -> Self {
        let mut stream = Key::new(size as u64).stream(Purpose::Encoder);
        let (mut basis, mut root) = (Vec::new(), Vec::new());
        for i in 0..size {
            let mut row = Vec::from_iter((0..size).map(|_| stream.normal()));
            for other in basis.chunks(size).chain(basis.chunks(size)) {
                let along = dot(&row, other);
                row.iter_mut().zip(other).for_each(|(x, y)| *x -= along * y);
            }
            let norm = dot(&row, &row).sqrt();
            basis.extend(row.iter().map(|x| x / norm));
            root.extend((0..size).map(|j| {
                if j > i {
                    0.0
                } else {
                    2.0 * (-0.7f64).powi((i - j) as i32)
                }
            }));
        }
        let mut mean = Vec::new();
        for shift in case.shift.chunks(size) {
            let white = Vec::from_iter(
                (0..size).map(|j| (0..size).map(|k| shift[k] * basis[k * size + j]).sum()),
            );
            mean.extend(root.chunks(size).map(|row| 3.0 + dot(row, &white)));
        }
        Self {
            case,
            size,
            basis,
            root,
            mean,
        }
    }

    fn prior(&self) -> Result<Step<'_>, Error> {
        let step = Step::new("correlated")?.with("size", Integer(self.size as u64))?;
        step.with("p_mean", 3.0)?.with("p_root", &self.root)
    }

    fn step(&self) -> Result<Step<'_>, Error> {
        let step = self.prior()?.with("q_mean", &self.mean)?;
        step.with("q_basis", &self.basis)?
            .with("q_scale", &self.case.scale)
    }

    /// The message's bits, and the sample's residuals along the basis.
    fn round_trip(&self, seed: u64, options: Options) -> Result<(f64, Vec<f64>), Error> {
        let (mut sent, mut received) = (self.mean.clone(), self.mean.clone());
        let mut encoder = Encoder::new(seed, options)?;
        encoder.step(&self.step()?, &mut sent)?;
        let mut decoder = Decoder::new(encoder.message(), seed, options)?;
        decoder.step(&self.prior()?, &mut received)?;
        decoder.finish()?;
        assert!(bits(&sent) == bits(&received));
        let mut diagonal = Vec::new();
        for z in sent.chunks(self.size) {
            let mut white = Vec::new();
            for (i, row) in self.root.chunks(self.size).enumerate() {
                white.push((z[i] - 3.0 - dot(row, &white)) / row[i]);
            }
            diagonal.extend(self.basis.chunks(self.size).map(|row| dot(row, &white)));
        }
        Ok((encoder.bits() as f64, self.case.residuals(&diagonal)))
    }

    /// The largest of some scores that are about standard normal under the target.
    fn worst(&self, rows: &[Vec<f64>]) -> f64 {
        let Case { shift, scale, .. } = &self.case;
        let score = Vec::from_iter(shift.iter().zip(scale).map(|(m, s)| m / s));
        let along = |way: &[f64]| {
            Vec::from_iter(rows.iter().map(|row| dot(row, way) / dot(way, way).sqrt()))
        };
        let mut views = vec![along(shift), along(&score), rows.concat()];
        let mut order = Vec::from_iter(0..scale.len());
        order.sort_by(|&a, &b| scale[a].total_cmp(&scale[b]));
        let ends = [&order[..1], &order[order.len() - 1..]];
        for group in order.chunks(order.len().div_ceil(4)).chain(ends) {
            views.push(
                rows.iter()
                    .flat_map(|row| group.iter().map(|&i| row[i]))
                    .collect(),
            );
        }
        let scores = views.iter().flat_map(|view| {
            let count = view.len() as f64;
            // The cube root of a χ² is nearly normal.
            let square = ((dot(view, view) / count).cbrt() - 1.0 + 2.0 / (9.0 * count))
                * (4.5 * count).sqrt();
            [view.iter().sum::<f64>() / count.sqrt(), square]
        });
        let all = &views[2];
        let neighbours = dot(all, &all[1..]) / (all.len() as f64).sqrt();
        scores.chain([neighbours]).map(f64::abs).fold(0.0, f64::max)
    }

    /// The mean bits of samples that pass, and their residuals.
    fn check(&self, seeds: u64, method: Method) -> (f64, Vec<Vec<f64>>) {
        let options = using(method).with_effort(2);
        let (bits, rows): (Vec<_>, Vec<_>) = (0..seeds)
            .map(|seed| self.round_trip(seed, options).unwrap())
            .unzip();
        let worst = self.worst(&rows);
        assert!(worst < LIMIT, "{}, {method}: {worst}", self.case.name);
        (bits.iter().sum::<f64>() / seeds as f64, rows)
    }
}

#[test]
fn samples_follow_the_target_in_about_the_bits_of_the_diagonal_case() {
    let few = |name, few: (f64, f64)| {
        Case::new(name, 300, move |i, stream| match i {
            ..3 => few,
            _ => (0.6 * stream.normal(), 0.8),
        })
    };
    let sharp = Case::new("all sharp", 300, |_, stream| {
        (stream.normal(), 1e-4 * (1.0 + 3.0 * stream.uniform()))
    });
    let wide = Case::new("wide", 300, |_, stream| {
        (stream.normal(), 0.5 + 2.0 * stream.uniform())
    });
    let far = Case::new("far", 300, |_, stream| {
        (40.0 * stream.normal(), 0.2 + stream.uniform())
    });
    let cases = [
        (Case::mixed(300), 300, 1.1),
        (Case::mixed(1200), 12, 1.1),
        (sharp, 100, 1.1),
        (wide, 150, 1.1),
        (far, 300, 1.1),
        // A diagonal step dithers such directions, which stages serve less well.
        (few("a few sharp", (1.0, 1e-5)), 300, 1.8),
        (few("a few wide", (1.0, 20.0)), 300, 3.0),
    ];
    for (case, size, ratio) in cases {
        let diagonal = (0..8).map(|seed| {
            case.encode(seed, using(Method::Auto).with_effort(2))
                .message
                .len()
        });
        let diagonal = diagonal.sum::<usize>() as f64;
        let turned = Turned::new(case, size);
        let bits = turned.check(40, Method::Auto).0;
        println!(
            "{}: {bits:.0} bits, against {diagonal:.0}",
            turned.case.name
        );
        assert!(bits < ratio * diagonal, "{}", turned.case.name);
    }
}

#[test]
fn the_scores_catch_a_loss_of_two_per_cent() {
    let turned = Turned::new(Case::mixed(600), 60);
    let (Case { shift, scale, .. }, rows) = (&turned.case, turned.check(100, Method::Trellis).1);
    let spoilt = |change: &dyn Fn(usize, f64) -> f64| {
        let rows = rows
            .iter()
            .map(|row| Vec::from_iter(row.iter().enumerate().map(|(i, &x)| change(i, x))));
        turned.worst(&Vec::from_iter(rows))
    };
    assert!(spoilt(&|i, x| x - 0.02 * shift[i] / scale[i]) > LIMIT);
    assert!(spoilt(&|_, x| 0.98 * x) > LIMIT);
}

#[test]
fn short_vectors_and_other_methods_follow_the_target() {
    let pair = Case::new("a pair", 2, |i, _| [(1.0, 0.2), (-0.5, 1.5)][i]);
    Turned::new(pair, 2).check(1000, Method::Auto);
    Turned::new(Case::mixed(60), 6).check(300, Method::Dither);
    let beyond = Case::new("too sharp to steer", 8, |i, _| (0.5, [1e-11, 0.5][i % 2]));
    Turned::new(beyond, 8).check(100, Method::Trellis);
}

#[test]
fn a_scale_that_no_double_resolves_in_its_vector_is_raised() -> Result<(), Error> {
    let pair = Step::new("correlated")?
        .with("size", Integer(2))?
        .with("p_mean", 0.0)?
        .with("p_std", 1.0)?;
    let pair = pair.with("q_basis", &[0.6, 0.8, -0.8, 0.6])?;
    let targets = [
        ([3e76, 0.0], [1.0, 1.0]),
        ([0.0, 0.0], [1e31, 1.0]),
        ([1e7, 0.0], [1e-30, 1e-30]),
    ];
    for ((mean, scale), method) in targets
        .iter()
        .flat_map(|it| Method::ALL.map(|method| (it, method)))
    {
        let (step, mut sent, mut received) = (
            pair.with("q_mean", mean)?.with("q_scale", scale)?,
            [0.0; 2],
            [0.0; 2],
        );
        let mut encoder = Encoder::new(7, using(method).with_effort(1))?;
        encoder.step(&step, &mut sent)?;
        let mut decoder = Decoder::new(encoder.finish(), 7, Options::default())?;
        decoder.step(&pair, &mut received)?;
        decoder.finish()?;
        let across = dot(&[sent[0] - mean[0], sent[1]], &[-0.8, 0.6]);
        assert!(
            across.abs() < 1e-11 * (mean[0] + scale[0]),
            "{method}: {sent:?}"
        );
    }
    Ok(())
}

#[test]
fn no_vector_is_cut_by_a_tile_and_all_tiers_agree() -> Result<(), Error> {
    for size in [3, 4] {
        let case = Case::new("long", 36_000, |i, stream| {
            (0.1 * stream.normal(), [0.7, 1.0, 1.1][i % 3])
        });
        let (turned, options) = (Turned::new(case, size), Options::default().with_effort(1));
        let residuals = turned.round_trip(1, options.with_threads(2))?.1;
        assert!(turned.worst(&[residuals]) < LIMIT);
    }
    let turned = Turned::new(Case::mixed(200), 100);
    let messages = Vec::from_iter(Tier::available().into_iter().map(|tier| {
        let mut encoder = Encoder::new(7, Options::default())?.on_tier(tier);
        encoder.step(&turned.step()?, &mut [0.0; 200])?;
        Ok::<_, Error>(encoder.finish())
    }));
    assert!(
        messages
            .iter()
            .all(|message| message.is_ok() && *message == messages[0])
    );
    Ok(())
}

#[test]
fn under_a_diagonal_prior_an_ordinary_step_reads_it() -> Result<(), Error> {
    let (turned, stds) = (
        Turned::new(Case::mixed(100), 100),
        Vec::from_iter((1..=100).map(f64::from)),
    );
    let step = Step::new("correlated")?
        .with("size", Integer(100))?
        .with("p_mean", 3.0)?
        .with("p_std", &stds)?;
    let step = step
        .with("q_mean", 1.0)?
        .with("q_basis", &turned.basis)?
        .with("q_scale", &turned.case.scale)?;
    let (mut sent, mut received) = ([0.0; 100], [0.0; 100]);
    let mut encoder = Encoder::new(7, Options::default())?;
    encoder.step(&step, &mut sent)?;
    let mut decoder = Decoder::new(encoder.finish(), 7, Options::default())?;
    decoder.gaussian(Gaussian::new(3.0, &stds), &mut received)?;
    assert!(bits(&sent) == bits(&received));
    decoder.finish().map(drop)
}

#[test]
fn a_batch_gives_each_item_its_own_message_and_the_kl_of_the_diagonal_case() -> Result<(), Error> {
    let (turned, options) = (Turned::new(Case::mixed(60), 10), Options::default());
    let (batch, bases) = (Batch::new(7, options)?, turned.basis.repeat(6));
    let (mut sent, mut received) = ([0.0; 60], [0.0; 60]);
    let items = batch.encode_step(&turned.step()?.with("q_basis", &bases)?, 3, &mut sent)?;
    let kl_bits: f64 = items.iter().map(|item| item.kl_bits).sum();
    assert!((kl_bits / turned.case.encode(0, options).kl_bits - 1.0).abs() < 1e-9);
    let last = turned
        .step()?
        .with("q_mean", &turned.mean[40..])?
        .with("q_scale", &turned.case.scale[40..])?;
    let mut encoder = Encoder::new(derive_seed(7, 2), options)?;
    encoder.step(&last, &mut [0.0; 20])?;
    assert_eq!(encoder.finish(), items[2].message);
    let messages = Vec::from_iter(items.into_iter().map(|item| item.message));
    batch.decode_step(&messages, &turned.prior()?, &mut received)?;
    assert_eq!(sent, received);
    Ok(())
}

#[test]
fn bad_arguments_and_a_wrong_root_are_refused() -> Result<(), Error> {
    let (turned, options) = (Turned::new(Case::mixed(40), 2), Options::default());
    let (step, mut encoder, mut sample) = (turned.step()?, Encoder::new(7, options)?, [9.0; 40]);
    let mut refuses = |step: Result<Step, Error>, words: &str| {
        let error = encoder.step(&step.unwrap(), &mut sample).unwrap_err();
        assert!(
            error.to_string().contains(words) && sample == [9.0; 40],
            "{error}"
        );
    };
    refuses(
        step.with("p_root", &[1.0, 0.5, 0.5, 1.0]),
        "p_root[0, 1] of vector 0 is 0.5",
    );
    refuses(
        step.with("p_root", &[1.0, 0.0, f64::NAN, 1.0]),
        "p_root[1, 0]",
    );
    refuses(step.with("p_root", &[1.0, 0.0, 0.5, 0.0]), "p_root[1, 1]");
    refuses(step.with("p_root", &[1.0; 6]), "p_root has 6 elements");
    refuses(step.with("p_std", 1.0), "either p_root or p_std");
    refuses(step.with("p_mean", f64::INFINITY), "p_mean[0] is inf");
    refuses(step.with("q_mean", &[0.0, f64::NAN]), "q_mean[1] is NaN");
    refuses(step.with("q_scale", &[1.0, 0.0]), "q_scale[1] is 0");
    refuses(
        step.with("q_basis", &[1.0, 0.0, 0.01, 1.0]),
        "not orthonormal",
    );
    refuses(step.with("q_basis", f64::NAN), "not orthonormal");
    refuses(step.with("size", Integer(3)), "no vectors of the size 3");
    refuses(step.with("size", Integer(0)), "no vectors of the size 0");
    refuses(step.with("size", Integer(4097)), "limit of 4096");

    encoder.step(&step, &mut sample)?;
    let mut decoder = Decoder::new(encoder.finish(), 7, options)?;
    decoder.step(&step.with("p_root", &[2.0, 0.0, 1.4, 2.0])?, &mut sample)?;
    assert_eq!(decoder.finish(), Err(Error::WrongSample));
    Ok(())
}
