//! The example in `docs/format/entropy.md`. If this fails, the format has changed.

use rcc_entropy::*;

#[test]
fn the_example_has_its_documented_bytes() {
    let mut encoder = RangeEncoder::new();
    let e = &mut encoder;
    Uniform::new(6).encode(e, 2);
    Uniform::new(10_000_000_000).encode(e, 9_876_543_210);
    EliasGamma.encode(e, 5);
    EliasDelta.encode(e, 1000);
    Zipf::new(73_728).encode(e, 40_000);
    Zipf::with_limit(65_536, 100).encode(e, 99);
    AdaptiveBit::new(3, 0).encode(e, true);
    let mut signed = AdaptiveSigned::default();
    for value in [-100, 0, -101] {
        signed.encode(e, value);
    }
    Bell::new(-20_000, 50_000).encode(e, -1);
    Bell::new(100_000, 1 << 30).encode(e, 20_000);
    Bell::new(0, 655).encode(e, -7);
    let hex: String = encoder
        .finish()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let spec = include_str!("../../../docs/format/entropy.md");
    assert!(
        spec.contains(&format!("`{hex}`")),
        "the example is now {hex}"
    );
}
