//! The time a symbol takes in each model: `cargo bench -p rcc-benches --bench entropy`.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use rcc_entropy::{
    AdaptiveBit, AdaptiveInteger, Bell, EliasDelta, Error, Model, RangeDecoder, RangeEncoder,
    Uniform, Zipf,
};

const SYMBOLS: usize = 10_000;

/// A new [`Bell`] for each value, as the codec makes them.
#[derive(Clone)]
struct FreshBell(u64);

impl Model for FreshBell {
    type Value = i64;

    fn encode(&mut self, encoder: &mut RangeEncoder, value: i64) {
        Bell::new(black_box(12_345), black_box(self.0)).encode(encoder, value);
    }

    fn decode(&mut self, decoder: &mut RangeDecoder) -> Result<i64, Error> {
        Bell::new(black_box(12_345), black_box(self.0)).decode(decoder)
    }
}

/// Decoding random bytes draws values from the model's own law.
fn draw<M: Model>(mut model: M) -> Vec<M::Value> {
    let mut state = 1u64;
    let noise = std::iter::repeat_with(|| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 56) as u8
    });
    let mut decoder = RangeDecoder::new(noise.take(16 * SYMBOLS).collect::<Vec<_>>());
    (0..SYMBOLS)
        .map(|_| model.decode(&mut decoder).unwrap())
        .collect()
}

fn bench<M: Model<Value: Copy> + Clone>(
    c: &mut Criterion,
    name: &str,
    model: M,
    values: &[M::Value],
) {
    let encode = || {
        let (mut model, mut encoder) = (model.clone(), RangeEncoder::new());
        for &value in values {
            model.encode(&mut encoder, value);
        }
        encoder.finish()
    };
    let message = encode();
    let decode = || {
        let (mut model, mut decoder) = (model.clone(), RangeDecoder::new(&message));
        for _ in values {
            black_box(model.decode(&mut decoder).unwrap());
        }
    };
    let mut group = c.benchmark_group(name);
    group.throughput(Throughput::Elements(values.len() as u64));
    group.bench_function("encode", |b| b.iter(encode));
    group.bench_function("decode", |b| b.iter(decode));
}

fn bench_own_law<M: Model<Value: Copy> + Clone>(c: &mut Criterion, name: &str, model: M) {
    bench(c, name, model.clone(), &draw(model));
}

fn main() {
    let c = &mut Criterion::default().configure_from_args();
    let exponent = Zipf::ONE + Zipf::ONE / 16;
    bench_own_law(c, "bits-32", Uniform::bits(32));
    bench_own_law(c, "uniform-1000", Uniform::new(1000));
    bench_own_law(c, "zipf", Zipf::with_limit(exponent, 1 << 16));
    bench_own_law(c, "bell-narrow", FreshBell(1 << 15));
    bench_own_law(c, "bell-wide", FreshBell(1 << 30));
    bench_own_law(c, "adaptive-bit", AdaptiveBit::new(300, 100));
    let small = draw(Zipf::with_limit(exponent, 1000));
    bench(c, "adaptive-integer", AdaptiveInteger::default(), &small);
    bench(c, "elias-delta", EliasDelta, &small);
    c.bench_function("zipf/new", |b| b.iter(|| Zipf::new(black_box(exponent))));
    c.final_summary();
}
