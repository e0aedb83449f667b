//! Encoding again gives the same bytes, and every tier finds the same integers and samples.
#![no_main]

use std::fmt::Debug;

use rcc_codec::{Gaussian, Key, Method, encode_gaussian};
use rcc_core::categorical::{self, Role, Rows};
use rcc_core::gaussian::faithful::{self, Dithering};
use rcc_core::gaussian::{Effort, Target, orc};
use rcc_core::runtime::Runtime;
use rcc_core::simd::Tier;
use rcc_fuzz::{Input, bits};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input::new(bytes);
    let seed = input.any::<u8>().into();
    match input.below(4) {
        0..3 => gaussian(input, seed),
        _ => categorical(input, seed),
    }
});

fn on_every_tier<T: PartialEq + Debug>(work: impl Fn(&Runtime) -> T) {
    let mut results = Tier::available().into_iter().map(|tier| {
        let mut runtime = Runtime::new(1);
        runtime.tier = tier;
        (tier.name(), work(&runtime))
    });
    let (_, reference) = results.next().unwrap();
    for (tier, result) in results {
        assert_eq!(result, reference, "{tier}");
    }
}

fn gaussian(input: &mut Input, seed: u64) {
    let options = input.options();
    let count = 1 + input.elements(options) / 2;
    let shift = &input.array(count, Input::real);
    let scale = &input.array(count, Input::magnitude);
    let encode = || {
        let (target, prior) = (Gaussian::new(shift, scale), Gaussian::new(0.0, 1.0));
        encode_gaussian(target, prior, seed, options, &mut vec![0.0; count])
    };
    let Ok(first) = encode() else { return };
    assert_eq!(encode(), Ok(first));

    // Only `rcc-core` has tiers, so equal integers make equal bytes.
    let (target, key) = (Target { shift, scale }, Key::new(seed));
    let effort = Effort::new(options.effort).unwrap();
    on_every_tier(|runtime| {
        let mut sample = vec![0.0; count];
        let codes = match options.method {
            Method::Orc => (
                Some(orc::encode(target, key, effort, runtime, &mut sample)),
                None,
            ),
            _ => {
                let dithering = Dithering::Outliers;
                let code = faithful::encode(target, dithering, key, effort, runtime, &mut sample);
                (None, Some(code))
            }
        };
        (codes, bits(&sample))
    });
}

fn categorical(input: &mut Input, seed: u64) {
    let (rows, symbols) = (input.below(5), input.below(200));
    let [q, p] = [(); 2].map(|()| input.array(rows * symbols, Input::magnitude));
    let target = Rows::new(Role::Target, q[..].into(), rows, symbols);
    let prior = Rows::new(Role::Prior, p[..].into(), rows, symbols);
    let (Ok(target), Ok(prior)) = (target, prior) else {
        return;
    };
    let method = input.pick(&categorical::Method::ALL);
    on_every_tier(|runtime| {
        let sent = categorical::encode(target, prior, method, Some(500), Key::new(seed), runtime);
        sent.map_err(|error| error.to_string())
    });
}
