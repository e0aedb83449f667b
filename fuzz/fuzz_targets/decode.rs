//! With the check off, any bytes give a finite sample, or an error that leaves the sample alone. Fed
//! one by one, they give the same.
#![no_main]

use rcc_codec::distributions::Univariate;
use rcc_codec::{Decoder, Error, Gaussian, Options};
use rcc_fuzz::{Fed, Input, bits};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input::new(bytes);
    let steps = [(); 3].map(|()| (input.below(10), input.below(256)));
    let options = Options::default().with_check(false).with_any_prior(true);
    let options = options.with_partial(input.any());
    let message = input.rest();
    let Ok(mut decoder) = Decoder::from_prefix(message, 7, options) else {
        return;
    };
    let mut fed = options.partial.then(|| Fed::new(message, 7, options));
    for (kind, size) in steps {
        let result = read(&mut decoder, kind, size);
        if let Some(fed) = &mut fed {
            assert_eq!(fed.call(|decoder| read(decoder, kind, size)), result);
        }
    }
    assert!(decoder.finish().unwrap_or(0) <= message.len());
    if let Some(fed) = &mut fed {
        assert_eq!(fed.call(|decoder| decoder.finish()), decoder.finish());
    }
});

fn read(decoder: &mut Decoder, kind: usize, size: usize) -> Result<Vec<u64>, Error> {
    match kind {
        0..5 => {
            // Only one size is large enough for a second tile, since those runs are slow.
            let count = if (kind, size) == (4, 255) {
                32_769
            } else {
                size << kind >> 2
            };
            let mut sample = vec![f64::NAN; count];
            let result = match size % 3 {
                2 => decoder.continuous(&[Univariate::laplace(1e100, 1e100).unwrap()], &mut sample),
                _ => decoder.gaussian(Gaussian::new(1e300, 1e150), &mut sample),
            };
            assert!(sample.iter().all(|x| x.is_finite() == result.is_ok()));
            result.map(|()| bits(&sample))
        }
        5 => {
            let mut sample = [u32::MAX; 3];
            let result = decoder.categorical_with(1.0, size, size.is_multiple_of(2), &mut sample);
            assert!(sample.iter().all(|&x| (x < size as u32) == result.is_ok()));
            result.map(|()| sample.map(u64::from).into())
        }
        6 if size.is_multiple_of(2) => decoder.checkpoint().map(|()| Vec::new()),
        6 => decoder.index().map(|index| vec![index]),
        7 => {
            let mut sample = vec![true; if size == 255 { 131_073 } else { size }];
            let result = decoder.bernoulli(size as f64 / 255.0, &mut sample);
            assert!(result.is_ok() || sample.iter().all(|&bit| bit));
            result.map(|()| sample.into_iter().map(u64::from).collect())
        }
        8 => {
            let count = (size as u64).pow(8);
            let index = decoder.uniform_index(count)?;
            assert!(index < count);
            Ok(vec![index])
        }
        _ => decoder.flush().map(|()| Vec::new()),
    }
}
