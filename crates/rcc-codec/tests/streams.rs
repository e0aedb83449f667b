//! Messages that are flushed and fed.

use rcc_codec::{Decoder, Encoder, Error, ErrorKind, Gaussian, Method, Options};

fn partial() -> Options {
    Options::default().with_partial(true)
}

fn standard() -> Gaussian<'static> {
    Gaussian::new(0.0, 1.0)
}

/// Makes `call` until it has not ended, and feeds the next of `packets` after each time that it has.
fn when_fed<'a, T>(
    decoder: &mut Decoder,
    packets: &mut impl Iterator<Item = &'a [u8]>,
    mut call: impl FnMut(&mut Decoder) -> Result<T, Error>,
) -> Result<T, Error> {
    loop {
        match call(decoder) {
            Err(Error::Ended) => decoder.feed(packets.next().ok_or(Error::Ended)?)?,
            result => return result,
        }
    }
}

/// The packets and the samples of 150 steps, with a flush after every `every`, and the message.
fn chain(seed: u64, every: usize) -> (Vec<Vec<u8>>, Vec<[f64; 3]>, Vec<u8>) {
    let mut encoder = Encoder::new(seed, Options::default().with_effort(1)).unwrap();
    let (mut packets, mut samples) = (Vec::new(), vec![[0.0; 3]; 150]);
    for (i, sample) in (1..).zip(&mut samples) {
        encoder
            .gaussian(Gaussian::new(0.5, 0.7), standard(), sample)
            .unwrap();
        if i % 70 == 0 {
            encoder.checkpoint().unwrap();
        }
        if i % every == 0 {
            let length = encoder.packet_length();
            packets.push(encoder.flush().unwrap().to_vec());
            assert_eq!(packets.last().unwrap().len(), length);
        }
    }
    (packets, samples, encoder.finish())
}

#[test]
fn each_packet_gives_its_step_at_once() {
    let (packets, samples, message) = chain(1, 1);
    assert_eq!(samples, chain(1, usize::MAX).1);
    let (mut decoder, mut sample) = (Decoder::new(Vec::new(), 1, partial()).unwrap(), [0.0; 3]);
    for (i, (packet, sent)) in (1..).zip(packets.iter().zip(samples)) {
        assert_eq!(decoder.gaussian(standard(), &mut sample), Err(Error::Ended));
        decoder.feed(packet).unwrap();
        decoder.gaussian(standard(), &mut sample).unwrap();
        assert_eq!(sample, sent);
        if i % 70 == 0 {
            decoder.checkpoint().unwrap();
        }
        decoder.flush().unwrap();
    }
    assert_eq!(decoder.finish(), Err(Error::Ended));
    decoder
        .feed(message.strip_prefix(&packets.concat()[..]).unwrap())
        .unwrap();
    assert_eq!(decoder.finish(), Ok(message.len()));
}

#[test]
fn any_cut_into_packets_gives_the_same_samples() {
    for (seed, every, size) in [
        (2, 1, 1),
        (3, 7, 1),
        (4, 999, 1),
        (5, 3, 2),
        (6, 1, 9),
        (7, 5, 999),
    ] {
        let (_, samples, message) = chain(seed, every);
        // The start is borrowed, and the rest is fed.
        let (start, rest) = message.split_at(seed as usize - 2);
        let decoder = &mut Decoder::new(start, seed, partial()).unwrap();
        let packets = &mut rest.chunks(size);
        for (i, sent) in (1..).zip(samples) {
            let mut sample = [0.0; 3];
            when_fed(decoder, packets, |it| it.gaussian(standard(), &mut sample)).unwrap();
            assert_eq!(sample, sent);
            if i % 70 == 0 {
                when_fed(decoder, packets, |it| it.checkpoint()).unwrap();
            }
            if i % every == 0 {
                decoder.flush().unwrap();
            }
        }
        assert_eq!(
            when_fed(decoder, packets, |it| it.finish()),
            Ok(message.len())
        );
    }
}

#[test]
fn a_long_step_is_not_read_again_for_each_byte() {
    let mut encoder = Encoder::new(1, Options::default().with_method(Method::Dither)).unwrap();
    let means = Vec::from_iter((0..100_000).map(|i| libm::sin(i.into())));
    let (mut sent, mut received) = (vec![0.0; 100_000], vec![0.0; 100_000]);
    encoder
        .gaussian(Gaussian::new(&means, 1e-3), standard(), &mut sent)
        .unwrap();
    let (start, rest) = encoder.flush().unwrap().split_at(4200);
    let mut decoder = Decoder::new(start, 1, partial()).unwrap();
    assert_eq!(
        decoder.gaussian(standard(), &mut received),
        Err(Error::Ended)
    );

    // Only a call that looks at its prior can refuse this one.
    let (bad, mut looks) = (Gaussian::new(f64::NAN, 1.0), 0);
    for byte in rest.chunks(1) {
        looks += usize::from(decoder.gaussian(bad, &mut received) != Err(Error::Ended));
        decoder.feed(byte).unwrap();
    }
    assert!(rest.len() > 100_000 && looks <= 2, "{looks}");
    decoder.gaussian(standard(), &mut received).unwrap();
    assert!(sent == received);
}

#[test]
fn a_refusal_is_final_and_only_a_partial_decoder_is_fed() {
    let (_, _, message) = chain(1, 1);
    let mut whole = Decoder::new(&message, 1, Options::default()).unwrap();
    assert_eq!(whole.feed(&[0]).unwrap_err().kind(), ErrorKind::Argument);
    whole.gaussian(standard(), &mut [0.0; 3]).unwrap();

    let mut decoder = Decoder::new(Vec::new(), 1, partial()).unwrap();
    assert_eq!(decoder.feed(&[]), Ok(()));
    for bytes in [&[0xf0][..], &message] {
        assert_eq!(decoder.feed(bytes), Err(Error::UnknownVersion(7)));
    }
    assert_eq!(decoder.index(), Err(Error::UnknownVersion(7)));
}

#[test]
fn a_header_waits_for_as_many_bytes_as_settle_it() {
    // These digits are those of the border between the efforts 1 and 2.
    let border = (7 << 60) + (1u64 << 60) / 43;
    let mut decoder = Decoder::new(Vec::new(), 1, partial()).unwrap();
    for byte in border.to_be_bytes().chunks(1) {
        assert_eq!(decoder.flush(), Err(Error::Ended));
        decoder.feed(byte).unwrap();
    }
    assert_eq!(decoder.uniform_index(1), Ok(0));
}
