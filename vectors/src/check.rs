//! What must hold for the vectors. Each check panics at the first vector that fails it.

use crate::coding::{self, Sample};
use crate::text::Vector;

/// The promise that holds for ever: a message decodes to its samples.
pub fn decodes(vector: &Vector, threads: usize) {
    let samples = coding::decode(vector, vector.message(), threads);
    assert_eq!(samples, Ok(Sample::recorded(vector)), "{}", vector.name());
}

/// It does so too if its bytes come only once the decoder has asked for them. A vector of `cuts.txt`
/// also tells when each answer comes, and may end in an error.
pub fn decodes_when_fed(vector: &Vector) {
    let (fed, name) = (coding::decode_fed(vector), vector.name());
    assert_eq!(fed.samples, Sample::recorded(vector), "{name}");
    assert_eq!(reason(fed.result), vector.head.get("reason"), "{name}");
    if let Some(expected) = vector.head.get("needs") {
        let needs: Vec<_> = fed.needs.iter().map(usize::to_string).collect();
        assert_eq!(needs.join(","), expected, "{name}");
    }
}

/// The promise that holds within a release: the encoder writes the same bytes on every machine.
pub fn encodes(vector: &Vector, pins: &str, threads: usize) {
    let name = vector.name();
    let (message, samples) = coding::encode(vector, threads).expect(&name);
    let pin = vector.pin(&message);
    assert!(
        pins.lines().any(|line| line == pin),
        "{name} encodes differently; if that is meant, run `cargo run -p rcc-vectors write`"
    );
    let decoded = match message == vector.message() {
        true => Ok(Sample::recorded(vector)),
        false => coding::decode(vector, &message, threads),
    };
    assert_eq!(decoded, Ok(samples), "{name}");
}

/// The message is refused for what it holds, and not for a slip in the vector's arguments.
pub fn is_refused(vector: &Vector, threads: usize) {
    let given = reason(coding::decode(vector, vector.message(), threads));
    let expected: String = vector.head.value("reason");
    assert_eq!(given, Some(&*expected), "{}", vector.name());
}

/// The word that the vectors have for an error.
fn reason<T>(result: Result<T, rcc_codec::Error>) -> Option<&'static str> {
    use rcc_codec::Error::*;
    result.err().map(|error| match error {
        Corrupt(_) => "corrupt",
        UnknownVersion(_) => "version",
        UnknownMethod => "method",
        Unchecked => "unchecked",
        CheckFailed => "check",
        WrongSteps | WrongSample => "steps",
        Ended => "ended",
        _ => "no fault of the message",
    })
}

/// Every single-bit flip and every truncation is refused. Returns how many there were.
pub fn refuses_damage(vector: &Vector) -> usize {
    let message = vector.message();
    let cuts = (0..message.len()).map(|length| message[..length].to_vec());
    let flips = (0..8 * message.len()).map(|bit| {
        let mut flipped = message.to_vec();
        flipped[bit / 8] ^= 1 << (bit % 8);
        flipped
    });
    for damaged in cuts.chain(flips) {
        let result = coding::decode(vector, &damaged, 1);
        assert!(result.is_err(), "{} as {damaged:x?}", vector.name());
    }
    9 * message.len()
}
