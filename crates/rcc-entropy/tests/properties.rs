//! What holds for every mix of models: round trips, positions, cuts and arbitrary bytes.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rcc_entropy::*;

/// A model and a value for it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Symbol {
    Uniform {
        count: u64,
        value: u64,
    },
    Bits {
        n: u32,
        value: u64,
    },
    Gamma(u64),
    Delta(u64),
    Zipf {
        exponent: u32,
        limit: u64,
        value: u64,
    },
    Bell {
        centre: i32,
        spread: u64,
        value: i64,
    },
    Bit(bool),
    Integer(u64),
    Signed(i64),
}

#[derive(Default)]
struct Learners {
    bit: AdaptiveBit,
    integer: AdaptiveInteger,
    signed: AdaptiveSigned,
}

fn encode(symbols: &[Symbol]) -> Vec<u8> {
    let mut learners = Learners::default();
    let mut encoder = RangeEncoder::new();
    let e = &mut encoder;
    for &symbol in symbols {
        match symbol {
            Symbol::Uniform { count, value } => Uniform::new(count).encode(e, value),
            Symbol::Bits { n, value } => Uniform::bits(n).encode(e, value),
            Symbol::Gamma(value) => EliasGamma.encode(e, value),
            Symbol::Delta(value) => EliasDelta.encode(e, value),
            Symbol::Zipf {
                exponent,
                limit,
                value,
            } => Zipf::with_limit(exponent, limit).encode(e, value),
            Symbol::Bell {
                centre,
                spread,
                value,
            } => Bell::new(centre, spread).encode(e, value),
            Symbol::Bit(value) => learners.bit.encode(e, value),
            Symbol::Integer(value) => learners.integer.encode(e, value),
            Symbol::Signed(value) => learners.signed.encode(e, value),
        }
    }
    encoder.finish()
}

impl Learners {
    /// Decodes with the model of `symbol`, and replaces its value.
    fn decode(&mut self, d: &mut RangeDecoder, mut symbol: Symbol) -> Result<Symbol, Error> {
        match &mut symbol {
            Symbol::Uniform { count, value } => *value = Uniform::new(*count).decode(d)?,
            Symbol::Bits { n, value } => *value = Uniform::bits(*n).decode(d)?,
            Symbol::Gamma(value) => *value = EliasGamma.decode(d)?,
            Symbol::Delta(value) => *value = EliasDelta.decode(d)?,
            Symbol::Zipf {
                exponent,
                limit,
                value,
            } => *value = Zipf::with_limit(*exponent, *limit).decode(d)?,
            Symbol::Bell {
                centre,
                spread,
                value,
            } => *value = Bell::new(*centre, *spread).decode(d)?,
            Symbol::Bit(value) => *value = self.bit.decode(d)?,
            Symbol::Integer(value) => *value = self.integer.decode(d)?,
            Symbol::Signed(value) => *value = self.signed.decode(d)?,
        }
        Ok(symbol)
    }
}

/// Every bit length is as likely, and powers of two and their neighbours are common.
fn unsigned() -> impl Strategy<Value = u64> {
    let bits = prop_oneof![4 => any::<u64>(), 1 => Just(u64::MAX), 1 => Just(1 << 63)];
    (bits, 0..64u32, 0..2u64).prop_map(|(bits, shift, more)| (bits >> shift).wrapping_add(more))
}

fn signed() -> impl Strategy<Value = i64> {
    (unsigned(), any::<bool>()).prop_map(|(n, flip)| if flip { !n as i64 } else { n as i64 })
}

fn symbol() -> impl Strategy<Value = Symbol> {
    let positive = || unsigned().prop_map(|n| n.max(1));
    let exponent = prop_oneof![0..4 * Zipf::ONE, unsigned().prop_map(|n| n as u32)];
    prop_oneof![
        (positive(), unsigned()).prop_map(|(count, n)| Symbol::Uniform {
            count,
            value: n.min(count - 1)
        }),
        (0..=64u32, any::<u64>()).prop_map(|(n, bits)| Symbol::Bits {
            n,
            value: bits.unbounded_shr(64 - n)
        }),
        positive().prop_map(Symbol::Gamma),
        positive().prop_map(Symbol::Delta),
        (exponent, positive(), positive()).prop_map(|(exponent, limit, n)| Symbol::Zipf {
            exponent,
            limit,
            value: n.min(limit)
        }),
        (signed(), unsigned(), signed()).prop_map(|(centre, spread, value)| Symbol::Bell {
            centre: centre as i32,
            spread,
            value
        }),
        (any::<i32>(), unsigned(), -96..96i64).prop_map(|(centre, spread, sixteenths)| {
            let value = ((i128::from(centre) + i128::from(spread) * i128::from(sixteenths) / 16)
                >> 16) as i64;
            Symbol::Bell {
                centre,
                spread,
                value,
            }
        }),
        any::<bool>().prop_map(Symbol::Bit),
        unsigned().prop_map(Symbol::Integer),
        signed().prop_map(Symbol::Signed),
    ]
}

/// Rich in the runs of zeros and ones that meet the ends of intervals.
fn bytes(most: usize) -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![
        vec(any::<u8>(), 0..most),
        vec(prop_oneof![8 => Just(0), 1 => any::<u8>()], 0..most),
        vec(prop_oneof![8 => Just(255), 1 => any::<u8>()], 0..most),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn values_and_positions_come_back_whatever_follows(symbols in vec(symbol(), 0..12), after in bytes(12)) {
        let message = encode(&symbols);
        let mut decoder = RangeDecoder::new([&message[..], &after].concat());
        let mut learners = Learners::default();
        for (i, &symbol) in symbols.iter().enumerate() {
            prop_assert_eq!(decoder.position(), encode(&symbols[..i]).len());
            prop_assert_eq!(learners.decode(&mut decoder, symbol), Ok(symbol));
        }
        prop_assert_eq!(decoder.position(), message.len());
        prop_assert_eq!(decoder.finish(), Ok(message.len()));
    }

    #[test]
    fn a_cut_message_gives_right_values_and_then_truncated(symbols in vec(symbol(), 1..6)) {
        let message = encode(&symbols);
        for length in 0..message.len() {
            let mut decoder = RangeDecoder::new(&message[..length]);
            let mut learners = Learners::default();
            let first_wrong = symbols.iter().find_map(|&symbol| {
                Some(learners.decode(&mut decoder, symbol)).filter(|&got| got != Ok(symbol))
            });
            prop_assert_eq!(first_wrong, Some(Err(Error::Truncated)));
        }
    }

    #[test]
    fn arbitrary_bytes_are_refused_or_are_the_one_message_of_their_values(
        models in vec(symbol(), 0..12),
        data in bytes(60),
    ) {
        let mut decoder = RangeDecoder::new(&data);
        let mut learners = Learners::default();
        // Going on after an error must not panic either.
        let results: Vec<_> = models.iter().map(|&model| learners.decode(&mut decoder, model)).collect();
        prop_assert!(decoder.position() <= data.len());
        if let Ok(symbols) = results.into_iter().collect::<Result<Vec<_>, _>>() {
            let message = encode(&symbols);
            prop_assert_eq!(decoder.position(), message.len());
            prop_assert_eq!(decoder.finish().is_ok(), data.starts_with(&message));
        }
    }
}

#[test]
fn a_carry_runs_through_many_bytes_and_a_rewind_takes_it_back() {
    // Bytes that sit just above a boundary make the encoder stay just below it until the end.
    let data = [&[0x80][..], &[0; 200], &[0x55; 20]].concat();
    let mut decoder = RangeDecoder::new(&data);
    let mut encoder = RangeEncoder::new();
    let mut earlier = Vec::new();
    while decoder.position() < 210 {
        earlier.push((encoder.mark(), encoder.clone().finish()));
        let value = Uniform::new(7).decode(&mut decoder).unwrap();
        Uniform::new(7).encode(&mut encoder, value);
    }
    for (mark, message) in earlier {
        let mut rewound = encoder.clone();
        rewound.rewind(mark);
        assert_eq!(rewound.finish(), message);
    }
    assert_eq!(encoder.finish()[..201], data[..201]);
}

#[test]
fn a_model_with_no_values_refuses_to_decode() {
    let mut decoder = RangeDecoder::new(&[1, 2, 3]);
    assert_eq!(Uniform::new(0).decode(&mut decoder), Err(Error::Corrupt));
    assert_eq!(
        Zipf::with_limit(Zipf::ONE, 0).decode(&mut decoder),
        Err(Error::Corrupt)
    );
}

#[test]
fn values_that_overflow_are_corrupt() {
    assert_eq!(
        EliasGamma.decode(&mut RangeDecoder::new(&[0; 32])),
        Err(Error::Corrupt)
    );
    let long = encode(&[Symbol::Gamma(65)]);
    assert_eq!(
        EliasDelta.decode(&mut RangeDecoder::new(long)),
        Err(Error::Corrupt)
    );
    let large = encode(&[Symbol::Integer(1 << 63), Symbol::Bit(false)]);
    assert_eq!(
        AdaptiveSigned::default().decode(&mut RangeDecoder::new(large)),
        Err(Error::Corrupt)
    );
}
