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
    Open(u64),
}

#[derive(Clone, Default)]
struct Learners {
    bit: AdaptiveBit,
    integer: AdaptiveInteger,
    signed: AdaptiveSigned,
    open: Option<OpenChoice<3>>,
}

fn encode(symbols: &[Symbol]) -> Vec<u8> {
    let mut encoder = RangeEncoder::new();
    write(symbols, &mut encoder);
    encoder.finish()
}

fn write(symbols: &[Symbol], e: &mut RangeEncoder) {
    let mut learners = Learners::default();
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
            Symbol::Open(value) => learners.open().encode(e, value),
        }
    }
}

impl Learners {
    fn open(&mut self) -> &mut OpenChoice<3> {
        (self.open).get_or_insert_with(|| OpenChoice::new([5, 2, 1], 8))
    }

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
            Symbol::Open(value) => *value = self.open().decode(d)?,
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
        prop_oneof![0..4u64, unsigned()].prop_map(Symbol::Open),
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
    fn a_packet_is_read_with_its_last_byte_and_no_sooner(packets in vec(vec(symbol(), 0..4), 0..5)) {
        let (mut encoder, mut decoder) = (RangeEncoder::new(), RangeDecoder::new(&[][..]));
        for symbols in packets {
            write(&symbols, &mut encoder);
            let packet = encoder.flush().unwrap()[decoder.data().len()..].to_vec();
            prop_assert_eq!(&packet, &encode(&symbols));
            let (mut bytes, mut learners) = (packet.chunks(1), Learners::default());
            for (i, &symbol) in symbols.iter().enumerate() {
                loop {
                    let start = decoder.bookmark();
                    match learners.clone().decode(&mut decoder, symbol) {
                        Err(Error::Truncated) => decoder.rewind(start),
                        _ => break decoder.rewind(start),
                    }
                    decoder.feed(bytes.next().unwrap()).unwrap();
                }
                prop_assert_eq!(learners.decode(&mut decoder, symbol), Ok(symbol), "{}", i);
            }
            prop_assert_eq!((bytes.len(), decoder.flush()), (0, Ok(())));
        }
        prop_assert_eq!(decoder.finish(), Ok(encoder.finish().len()));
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
        // An open choice has two codes for its last value.
        let symbols = results.into_iter().collect::<Result<Vec<_>, _>>().ok();
        if let Some(symbols) = symbols.filter(|symbols| !symbols.contains(&Symbol::Open(2))) {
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
fn a_long_span_tells_its_length() {
    let value = |i: u64| i.wrapping_mul(0x9e37_79b9_7f4a_7c15) % 251;
    let read = |decoder: &mut RangeDecoder, count| {
        decoder.open_span();
        (0..count).try_for_each(|i| {
            (Uniform::new(251).decode(decoder)).map(|got| assert_eq!(got, value(i)))
        })
    };
    // The blank is filled while it is in the window, and after it has left.
    for count in (4105..4130).chain([9000]) {
        let (mut encoder, mut plain) = (RangeEncoder::new(), RangeEncoder::new());
        encoder.open_span();
        for i in 0..count {
            Uniform::new(251).encode(&mut encoder, value(i));
            Uniform::new(251).encode(&mut plain, value(i));
        }
        encoder.close_span();
        let message = encoder.finish();
        let mut decoder = RangeDecoder::new(&message);
        read(&mut decoder, count).unwrap();
        let (needed, more) = (decoder.needed() as usize, message.len() - plain.length());
        assert_eq!(needed == 0, count <= 4112, "{count}");
        assert!(needed == 0 && more == 0 || message.len() - needed <= 2 && more.abs_diff(4) <= 1);
        assert_eq!(decoder.close_span(), Ok(()));
        assert_eq!(decoder.finish(), Ok(message.len()));
        if count == 9000 {
            let mut cut = RangeDecoder::new(&message[..4200]);
            assert_eq!(read(&mut cut, count), Err(Error::Truncated));
            assert_eq!(cut.needed() as usize, needed);
            assert_eq!(cut.close_span(), Err(Error::Corrupt));
        }
    }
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
