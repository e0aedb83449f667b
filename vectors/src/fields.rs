//! Builds a message field by field, to reach what the encoder seldom or never writes.

use std::collections::HashMap;

use rcc_core::math;
use rcc_core::random::{Key, Purpose, Stream};
use rcc_entropy::{
    AdaptiveBit, AdaptiveInteger, AdaptiveSigned, Bell, EliasGamma, Model, RangeEncoder, Uniform,
    Zipf,
};

use crate::text::{Vector, repeated};

/// The message, without a check, that holds the fields of `vector`.
pub fn assemble(vector: &Vector) -> Vec<u8> {
    let mut writer = Writer {
        range: RangeEncoder::new(),
        bits: HashMap::new(),
        integers: HashMap::new(),
        signed: HashMap::new(),
        dither: Key::new(vector.head.value("seed")).stream(Purpose::Dither),
    };
    for (field, value) in vector.fields.iter().flat_map(|line| &line.pairs) {
        let (value, count) = repeated(value);
        for _ in 0..count {
            writer.write(field, value.parse().expect(field));
        }
    }
    let header = 0x20 | vector.head.value::<u8>("effort");
    [vec![header], writer.range.finish()].concat()
}

struct Writer<'a> {
    range: RangeEncoder,
    bits: HashMap<&'a str, AdaptiveBit>,
    integers: HashMap<&'a str, AdaptiveInteger>,
    signed: HashMap<&'a str, AdaptiveSigned>,
    dither: Stream,
}

impl<'a> Writer<'a> {
    fn write(&mut self, field: &'a str, value: i128) {
        let mut parts = field.split_terminator(['(', ',', ')']);
        let name = parts.next().expect(field);
        let arguments: Vec<i128> = parts.map(|part| part.parse().expect(field)).collect();
        let range = &mut self.range;
        match (name, &*arguments) {
            ("uniform", &[count]) => Uniform::new(count as u64).encode(range, value as u64),
            ("gamma", []) => EliasGamma.encode(range, value as u64),
            ("zipf", &[limit]) => {
                Zipf::with_limit(Zipf::ONE, limit as u64).encode(range, value as u64);
            }
            ("bell", &[centre, spread]) => {
                Bell::new(centre as i32, spread as u64).encode(range, value as i64);
            }
            ("cell", &[base, octave, spread]) => self.cell(base, octave, spread, value),
            ("path", &[length]) => {
                let mut words = Key::new(value as u64).stream(Purpose::Private);
                for start in (0..length).step_by(32) {
                    let bits = (length - start).min(32) as u32;
                    Uniform::bits(bits).encode(range, (words.word() >> (32 - bits)).into());
                }
            }
            ("CENTRED" | "CODED", []) => self.bit(name, 0, value),
            ("ALL_DITHERED", []) => self.bit(name, 2, value),
            ("HAS_FRAME", []) => self.bit(name, 7, value),
            ("IS_ORC", []) => self.bit(name, 15, value),
            ("NEGATED", []) => self.bit(name, 255, value),
            ("SPLIT_COUNT" | "SLACK" | "OUTLIER_COUNT" | "RADIUS", []) => {
                self.bit(name, 3, (value != 0).into());
                if value != 0 {
                    self.number(name, value);
                }
            }
            _ => self.number(name, value),
        }
    }

    fn bit(&mut self, name: &'a str, falses: u16, value: i128) {
        let model = self.bits.entry(name);
        let model = model.or_insert_with(|| AdaptiveBit::new(falses.into(), 0));
        model.encode(&mut self.range, value != 0);
    }

    fn number(&mut self, name: &'a str, value: i128) {
        match name {
            "DOUBLINGS" | "GAP" | "DEPTH" | "SPLIT_COUNT" | "SLACK" | "OUTLIER_COUNT"
            | "METHOD" | "RANKS" | "CANDIDATES" | "INDEX" | "rung" | "gap" => {
                let model = self.integers.entry(name).or_default();
                model.encode(&mut self.range, value as u64);
            }
            "RUNG" | "SPLIT[0]" | "SPLIT[1]" | "ROOT[0]" | "ROOT[1]" | "TOP" | "SPREAD"
            | "RADIUS" | "exponent" => {
                let model = self.signed.entry(name).or_default();
                model.encode(&mut self.range, value as i64);
            }
            _ => panic!("unknown field {name}"),
        }
    }

    /// The next dithered cell of the message's first tile.
    fn cell(&mut self, base: i128, octave: i128, spread: i128, value: i128) {
        let normal = self.dither.normal();
        let chi = (normal * normal + 2.0 * self.dither.exponential()).sqrt();
        let width = 2.0 * ((1.0 + base as f64 / 16.0) * math::pow2(octave as i32)) * chi;
        let centre = (0.5 - self.dither.uniform()) * 65536.0;
        let scaled = math::ladder((2 * octave + spread) as i32) / width * 65536.0;
        let mut bell = Bell::new(centre as i32, scaled.min(math::pow2(62)) as u64);
        bell.encode(&mut self.range, value as i64);
    }
}
