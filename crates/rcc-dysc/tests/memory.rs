//! Running out of memory is an error, wherever it happens. An abort fails the whole binary.

use std::alloc::System;

use cap::Cap;
use rcc_dysc::{Array, Batch, Error, Family, Method, Options, Prior, Priors, Sampler, Total};

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

/// Different priors of one family, with parameters from 0.3 to 0.8.
fn different(name: &str, parameters: usize, count: u32) -> Vec<Prior> {
    let values = (0..count).map(|index| 0.3 + 0.5 * f64::from(index) / f64::from(count));
    let prior = |value| Family::new(name, &vec![value; parameters]).unwrap().into();
    values.map(prior).collect()
}

/// The limit is the process's, so the checks take turns.
#[test]
fn memory() {
    every_route_refuses_until_the_memory_suffices();
    equal_tables_are_stored_once();
}

fn equal_tables_are_stored_once() {
    let tables =
        [0.5f64, 0.6].map(|ratio| (0..5000).map(|value| ratio.powi(value)).collect::<Vec<_>>());
    ALLOCATOR
        .set_limit(ALLOCATOR.allocated() + 8_000_000)
        .unwrap();
    let mut batch = Batch::default();
    batch
        .add(Priors::one("categorical", &tables[0]).unwrap(), 50_000)
        .unwrap();
    for table in tables.iter().cycle().take(1000) {
        batch
            .add(Priors::one("categorical", table).unwrap(), 1)
            .unwrap();
    }
    batch
        .set_total(Total::Known(Array::from(50_000.0)))
        .unwrap();
    let draws = batch.draw(1, 0, 1, true);
    ALLOCATOR.set_limit(usize::MAX).unwrap();
    assert_eq!(draws.unwrap().values.iter().sum::<f64>(), 50_000.0);
}

fn every_route_refuses_until_the_memory_suffices() {
    let uniforms = (1..400).map(|high| Family::new("uniform", &[0.0, high.into()]).unwrap().into());
    let cases = [
        (different("normal", 2, 2000), 9.0, Method::Auto),
        (different("poisson", 1, 2000), 9.0, Method::Auto),
        (different("bernoulli", 1, 20_000), 9e3, Method::Auto),
        (different("categorical", 2, 2000), 900.0, Method::Auto),
        (different("categorical", 9, 500), 900.0, Method::Auto),
        (uniforms.collect(), 9e3, Method::Auto),
        (different("lognormal", 2, 50), 50.0, Method::Auto),
        (different("lognormal", 2, 1000), 1500.0, Method::Auto),
        (different("gamma", 2, 10), 3.0, Method::Auto),
        (different("gamma", 2, 10), 3.0, Method::Dysc),
    ];
    for (priors, total, method) in cases {
        let options = Options::default().with_method(method);
        refuses_until_the_memory_suffices(|| Sampler::new(&priors, total, &options));
    }
    for (name, parameters, share) in [
        ("poisson", 1, 0.5),
        ("normal", 2, 0.5),
        ("lognormal", 2, 2.0),
    ] {
        let priors = different(name, parameters, 200);
        let first = |count: u32| Vec::from_iter((0..200).map(|at| f64::from(at < count)));
        let forecast = Family::new("normal", &[100.0 * share, 9.0]).unwrap().into();
        let sums = [
            (first(200), Prior::constant(200.0 * share)),
            (first(100), forecast),
        ];
        refuses_until_the_memory_suffices(|| {
            Sampler::with_sums(&priors, &sums, &Options::default())
        });
    }
}

fn refuses_until_the_memory_suffices(set_up: impl Fn() -> Result<Sampler, Error>) {
    let (mut spare, mut refusals) = (10_000, 0);
    loop {
        ALLOCATOR.set_limit(ALLOCATOR.allocated() + spare).unwrap();
        let result = set_up().and_then(|it| it.draw(2, 0, 1));
        ALLOCATOR.set_limit(usize::MAX).unwrap();
        match result {
            Err(Error::OutOfMemory) => (spare, refusals) = (spare + spare / 4, refusals + 1),
            result => break drop(result.unwrap()),
        }
    }
    assert!(refusals > 5, "{refusals}");
}
