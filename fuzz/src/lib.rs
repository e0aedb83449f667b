//! Turns a fuzzer's bytes into arguments. Once the bytes run out, every choice is its first.

use libfuzzer_sys::arbitrary::{Arbitrary, Unstructured};
use rcc_codec::random::{Key, Purpose};
use rcc_codec::{CategoricalMethod, CategoricalOptions, Decoder, Error, Method, Options};

/// The bytes that are left.
pub struct Input<'a>(Unstructured<'a>);

impl<'a> Input<'a> {
    /// Starts at the first byte.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    /// Whether any bytes are left.
    pub fn has_more(&self) -> bool {
        !self.0.is_empty()
    }

    /// All the bytes that are left.
    pub fn rest(self) -> &'a [u8] {
        self.0.take_rest()
    }

    /// Any value of a primitive type.
    pub fn any<T: Arbitrary<'a>>(&mut self) -> T {
        self.0.arbitrary().unwrap()
    }

    /// A number below `count`.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.choose_index(count).unwrap()
    }

    /// One of `choices`.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// An integer whose every bit length is as likely.
    pub fn integer(&mut self) -> u64 {
        self.any::<u64>() >> self.below(64)
    }

    /// A number without a sign: mostly ordinary, but of any size, and NaN too.
    pub fn magnitude(&mut self) -> f64 {
        let byte = f64::from(self.any::<u8>());
        match self.below(16) {
            0..5 => 1.0 - byte / 256.0,
            5..8 => byte % 32.0,
            8 | 9 => byte / 16.0,
            10 => 1.0 + (-byte / 4.0).exp2().copysign(byte % 2.0 - 0.5),
            11..14 => ((byte - 160.0) / 4.0).exp2(),
            14 => ((byte - 130.0) * 8.25).exp2(),
            _ => self.any::<f64>().abs(),
        }
    }

    /// A [`magnitude`](Self::magnitude) of either sign.
    pub fn real(&mut self) -> f64 {
        self.magnitude() * self.pick(&[1.0, -1.0])
    }

    /// Up to four kinds of value, each half as common as the one before, with or without noise.
    pub fn array(&mut self, length: usize, value: fn(&mut Self) -> f64) -> Vec<f64> {
        let kinds: Vec<_> = (0..=self.below(4)).map(|_| value(self)).collect();
        let noise = self.pick(&[0.0, 0.1, 1.0]);
        let mut stream = Key::new(self.any::<u8>().into()).stream(Purpose::Encoder);
        let kind = |i: usize| kinds[(i.trailing_ones() as usize).min(kinds.len() - 1)];
        let element = |i| kind(i) * (1.0 - noise * stream.uniform());
        (0..length).map(element).collect()
    }

    /// Options at which a run is short. High efforts go with few elements: see [`Self::elements`].
    pub fn options(&mut self) -> Options {
        let method = self.pick(&Method::ALL);
        let efforts = if method == Method::Orc { 2 } else { 9 };
        Options::default()
            .with_method(method)
            .with_effort(1 + self.below(efforts) as u32)
            .with_threads(1)
            .with_check(self.any())
    }

    /// A budget for one Gaussian step in three.
    pub fn budget(&mut self) -> Option<u64> {
        (self.below(3) == 2).then(|| u64::from(self.any::<u16>()) >> self.below(14))
    }

    /// The options of a categorical step whose search is short.
    pub fn categorical_options(&mut self) -> CategoricalOptions {
        CategoricalOptions::default()
            .with_logits(self.any())
            .with_tolerance(self.magnitude())
            .with_method(self.pick(&CategoricalMethod::ALL))
            .with_candidates(Some(self.below(1000) as u64))
    }

    /// Probabilities or logits, some of which rule their symbol out.
    pub fn rows(&mut self, length: usize, logits: bool) -> Vec<f64> {
        let logit = |input: &mut Self| match input.below(8) {
            7 => f64::NEG_INFINITY,
            _ => input.real(),
        };
        self.array(length, if logits { logit } else { Self::magnitude })
    }

    /// A Bernoulli target and prior. They are near each other in most places, so that steering pays.
    pub fn bit_laws(&mut self, options: Options) -> [Vec<f64>; 2] {
        let count = self.elements(options.with_method(Method::Auto));
        let probability = |input: &mut Self| {
            let magnitude = input.magnitude();
            let folded = magnitude.min(1.0 / magnitude);
            input.pick(&[folded, folded, 1.0 - folded, 0.0, 1.0, magnitude])
        };
        let [mut q, p] = [(); 2].map(|()| self.array(count, probability));
        let weight = self.pick(&[0.25, 1.0, 0.01]);
        for (q, p) in q.iter_mut().zip(&p).skip(self.below(4)) {
            *q = weight * *q + (1.0 - weight) * p;
        }
        [q, p]
    }

    /// An element count that `options` can encode in a moment.
    pub fn elements(&mut self, options: Options) -> usize {
        let most = match options.method {
            Method::Orc => 24,
            Method::Exact => 1024 >> options.effort,
            _ => 2048 >> options.effort,
        };
        let most = self.pick(&[4, most / 4, most]);
        self.below(most + 2)
    }
}

/// A decoder that is fed a byte only when it has ended.
pub struct Fed<'a> {
    decoder: Decoder<'a>,
    bytes: std::slice::Chunks<'a, u8>,
}

impl<'a> Fed<'a> {
    /// Starts without any of `message`.
    pub fn new(message: &'a [u8], seed: u64, options: Options) -> Self {
        Self {
            decoder: Decoder::new(Vec::new(), seed, options.with_partial(true)).unwrap(),
            bytes: message.chunks(1),
        }
    }

    /// Makes `call` again after each byte, until it has enough or there are no more.
    pub fn call<T>(&mut self, call: impl Fn(&mut Decoder) -> Result<T, Error>) -> Result<T, Error> {
        loop {
            match call(&mut self.decoder) {
                Err(Error::Ended) => self.decoder.feed(self.bytes.next().ok_or(Error::Ended)?)?,
                result => return result,
            }
        }
    }
}

/// Values that compare equal only if all their bits do.
pub fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits()).collect()
}
