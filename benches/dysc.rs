//! Set-up and drawing on each route: `cargo bench -p rcc-benches --bench dysc`.

use criterion::{Criterion, Throughput};
use rcc_dysc::{Family, Method, Options, Prior, Sampler};

const DRAWS: usize = 100;

fn bench(c: &mut Criterion, name: &str, priors: &[Prior], total: f64, method: Method) {
    let options = Options::default().with_method(method);
    let new = || Sampler::new(priors, total, &options).unwrap();
    let (sampler, mut seed) = (new(), 0);
    let mut group = c.benchmark_group(format!("{name}, {}", sampler.route()));
    group
        .sample_size(10)
        .bench_function("set-up", |b| b.iter(new));
    group.throughput(Throughput::Elements((DRAWS * priors.len()) as u64));
    group.bench_function("draw", |b| {
        b.iter(|| {
            seed += 1;
            sampler.draw(DRAWS, seed, 1).unwrap()
        });
    });
}

fn main() {
    let c = &mut Criterion::default().configure_from_args();
    let equal = |family, count| vec![Prior::new(family); count];
    let lognormal = || Family::LogNormal {
        mu: 0.0,
        sigma: 1.0,
    };
    let uniforms: Vec<_> = (0..50)
        .map(|i| {
            Prior::new(Family::Uniform {
                low: 0.0,
                high: 0.1 + 0.018 * f64::from(i),
            })
        })
        .collect();
    bench(
        c,
        "5 Poissons",
        &equal(Family::Poisson { mean: 5.0 }, 5),
        100.0,
        Method::Auto,
    );
    bench(
        c,
        "100 binomials",
        &equal(Family::Binomial { n: 20, p: 0.3 }, 100),
        900.0,
        Method::Auto,
    );
    bench(c, "50 uniforms", &uniforms, 8.0, Method::Auto);
    for (count, total, method) in [
        (100, 100.0, Method::Auto),
        (100, 500.0, Method::Auto),
        (3000, 3000.0, Method::Auto),
        (3000, 3000.0, Method::Dysc),
    ] {
        bench(
            c,
            &format!("{count} lognormals to {total}"),
            &equal(lognormal(), count),
            total,
            method,
        );
    }
    c.final_summary();
}
