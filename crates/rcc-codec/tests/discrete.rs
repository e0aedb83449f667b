//! Categorical and index steps, as a user meets them.

use rcc_codec::CategoricalMethod as Method;
use rcc_codec::{CategoricalError, Decoder, Encoder, Error, Gaussian, Key, Options};
use rcc_core::random::Purpose;

fn unchecked() -> Options {
    Options::default().with_check(false)
}

fn encoder(seed: u64) -> Encoder {
    Encoder::new(seed, Options::default()).unwrap()
}

fn decoder(message: &[u8], seed: u64) -> Decoder<'_> {
    Decoder::new(message, seed, Options::default()).unwrap()
}

/// Softmax rows, not normalised, of normal logits with this standard deviation.
fn softmax(seed: u64, length: usize, std: f64) -> Vec<f32> {
    let mut stream = Key::new(seed).stream(Purpose::Encoder);
    (0..length)
        .map(|_| (std * stream.normal()).exp() as f32)
        .collect()
}

#[test]
fn very_short_messages_arrive() {
    let rows: [&[f64]; 3] = [&[0.15, 0.69, 0.15], &[0.0, 0.0, 2.0, 1.0], &[0.4]];
    for (target, method) in rows
        .into_iter()
        .flat_map(|row| Method::ALL.map(|method| (row, method)))
    {
        for (seed, count) in (0..200).zip((0..4).cycle()) {
            let (mut sent, mut received) = (vec![9; count], vec![8; count]);
            let mut encoder = Encoder::new(seed, unchecked()).unwrap();
            encoder
                .categorical(target, 1.0, target.len(), method, None, &mut sent)
                .unwrap();
            let mut decoder = Decoder::new(encoder.finish(), seed, unchecked()).unwrap();
            decoder
                .categorical(1.0, target.len(), &mut received)
                .unwrap();
            decoder.finish().unwrap();
            assert_eq!(sent, received);
            assert!(sent.iter().all(|&sample| target[sample as usize] > 0.0));
        }
    }
}

#[test]
fn steps_mix_and_a_refused_one_leaves_no_trace() {
    let (row, unit) = ([0.15, 0.69, 0.15], Gaussian::new(0.0, 1.0));
    let write = |with_refusals: bool| {
        let (mut encoder, mut tokens, mut z) = (encoder(3), [[0; 20]; Method::ALL.len()], [0.0; 5]);
        for (method, tokens) in Method::ALL.into_iter().zip(&mut tokens) {
            if with_refusals {
                let refused = encoder.categorical(&row, &[1.0, 1.0, -1.0], 3, method, None, tokens);
                let text = "the prior has probability -1.0 at row 0, symbol 2";
                assert_eq!(refused.unwrap_err().to_string(), text);
                let refused = encoder.categorical(&row, 1.0, 3, Method::Rejection, Some(1), tokens);
                assert!(matches!(
                    refused,
                    Err(Error::Categorical(CategoricalError::Limit { .. }))
                ));
                assert!(encoder.uniform_index(5, 5).is_err());
                assert_eq!(*tokens, [0; 20]);
            }
            encoder
                .categorical(&row, 1.0, 3, method, None, tokens)
                .unwrap();
            encoder.index(u64::MAX.wrapping_add(method as u64)).unwrap();
        }
        encoder
            .gaussian(Gaussian::new(1.0, 0.5), unit, &mut z)
            .unwrap();
        encoder.uniform_index(1 << 40, u64::MAX).unwrap();
        (encoder.finish(), tokens, z)
    };
    let (message, tokens, z) = write(true);
    assert_eq!(message, write(false).0);

    let (mut decoder, mut received, mut sample) = (decoder(&message, 3), [0; 20], [0.0; 5]);
    for (method, tokens) in Method::ALL.into_iter().zip(tokens) {
        assert!(decoder.categorical(f64::NAN, 3, &mut received).is_err());
        decoder.categorical(1.0, 3, &mut received).unwrap();
        assert_eq!(received, tokens);
        assert_eq!(decoder.index(), Ok(u64::MAX.wrapping_add(method as u64)));
    }
    decoder.gaussian(unit, &mut sample).unwrap();
    assert_eq!((sample, decoder.uniform_index(u64::MAX)), (z, Ok(1 << 40)));
    assert_eq!(decoder.finish(), Ok(message.len()));
}

#[test]
fn precision_and_threads_change_nothing_and_a_changed_prior_only_its_row() {
    let (target, prior) = (softmax(1, 400 * 50, 1.0), softmax(2, 400 * 50, 0.5));
    let wide = |rows: &[f32]| rows.iter().copied().map(f64::from).collect::<Vec<_>>();
    for method in Method::ALL {
        let (mut sent, mut received) = ([0; 400], [0; 400]);
        let mut single = encoder(5);
        single
            .categorical(&target, &prior, 50, method, None, &mut sent)
            .unwrap();
        let mut double = Encoder::new(5, Options::default().with_threads(3)).unwrap();
        double
            .categorical(
                &wide(&target),
                &wide(&prior),
                50,
                method,
                None,
                &mut received,
            )
            .unwrap();
        let message = single.finish();
        assert_eq!(message, double.finish());

        let mut changed: Vec<_> = wide(&prior).into_iter().map(f64::next_up).collect();
        let only = (sent[7] as usize + 1) % 50;
        changed[7 * 50..8 * 50].fill(0.0);
        changed[7 * 50 + only] = 1.0;
        let any = Options::default().with_any_prior(true);
        let mut decoder = Decoder::new(&message, 5, any).unwrap();
        decoder.categorical(&changed, 50, &mut received).unwrap();
        decoder.finish().unwrap();
        assert!(
            (0..400).all(|row| row == 7 || sent[row] == received[row]),
            "{method:?}"
        );
    }
}

#[test]
fn other_sizes_than_were_sent_are_refused() {
    let mut encoder = encoder(0);
    encoder
        .categorical(1.0, 1.0, 4, Method::Auto, None, &mut [0; 6])
        .unwrap();
    let message = encoder.finish();
    for (count, symbols) in [(5, 4), (7, 4), (6, 5), (4, 6)] {
        let mut decoder = decoder(&message, 0);
        let read = decoder.categorical(1.0, symbols, &mut vec![0; count]);
        assert_eq!(read.and(decoder.finish()), Err(Error::WrongSteps));
    }
    let huge = decoder(&message, 0).categorical(1.0, usize::MAX, &mut [0]);
    assert!(matches!(huge, Err(Error::Limit { .. })));
}

#[test]
fn arbitrary_bytes_give_symbols_in_range_or_an_error() {
    let header = Encoder::new(0, unchecked()).unwrap().finish()[0];
    let mut stream = Key::new(0).stream(Purpose::Encoder);
    let mut decoded = 0;
    for _ in 0..3000 {
        let mut message = vec![header];
        message.extend((0..stream.word() % 40).map(|_| stream.word() as u8));
        let (mut decoder, mut samples) = (Decoder::new(message, 0, unchecked()).unwrap(), [9; 4]);
        match decoder.categorical(&[0.0, 1.0, 3.0], 3, &mut samples) {
            Ok(()) => decoded += 1,
            Err(error) => {
                assert!(matches!(error, Error::Corrupt(_)) && samples == [9; 4]);
                continue;
            }
        }
        assert!(samples.iter().all(|&sample| sample < 3));
    }
    assert!((100..2900).contains(&decoded), "{decoded}");
}

#[test]
fn progress_counts_rows_and_cancelling_stops_every_step() {
    let mut encoder = encoder(0);
    encoder
        .categorical(1.0, 1.0, 4, Method::Auto, None, &mut [0; 6])
        .unwrap();
    assert_eq!(encoder.progress().done(), 6);
    encoder.progress().cancel();
    assert_eq!(encoder.index(1), Err(Error::Cancelled));
    for method in Method::ALL {
        assert_eq!(
            encoder.categorical(1.0, 1.0, 4, method, None, &mut [0]),
            Err(Error::Cancelled)
        );
    }
    let message = encoder.finish();
    let mut decoder = decoder(&message, 0);
    decoder.progress().cancel();
    assert_eq!(
        decoder.categorical(1.0, 4, &mut [0; 6]),
        Err(Error::Cancelled)
    );
}

#[test]
fn the_kl_counts_every_row() {
    let mut encoder = Encoder::new(1, Options::default()).unwrap();
    let mut send = |q: &[f64], p: &[f64]| {
        let method = rcc_codec::CategoricalMethod::Auto;
        encoder
            .categorical(q, p, 2, method, None, &mut [0; 2])
            .unwrap();
        encoder.kl_bits()
    };
    assert!((send(&[3.0, 0.0], &[1.0, 3.0]) - 4.0).abs() < 1e-12);
    assert!((send(&[1e200, 0.0, 0.0, 1e-200], &[1e-200, 1e-200]) - 6.0).abs() < 1e-9);
}

#[test]
fn copies_go_their_own_ways() {
    let mut encoder = Encoder::new(1, Options::default()).unwrap();
    encoder.index(5).unwrap();
    let mut copy = encoder.try_clone().unwrap();
    encoder.progress().cancel();
    copy.index(6).unwrap();
    assert_ne!(copy.message(), encoder.message());

    let mut decoder = Decoder::new(copy.finish(), 1, Options::default()).unwrap();
    assert_eq!(decoder.index(), Ok(5));
    for mut decoder in [decoder.try_clone().unwrap(), decoder] {
        assert_eq!(decoder.index(), Ok(6));
        decoder.finish().unwrap();
    }
}
