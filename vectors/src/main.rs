//! Checks and writes the test vectors. They are compiled in, so that it runs without a file system.

mod check;
mod coding;
mod text;
mod write;

use rcc_core::simd::Tier;
use text::Vector;

/// The messages that have their targets, by file.
const ENCODED: [(&str, &str); 9] = [
    ("v3/continuous.txt", include_str!("../v3/continuous.txt")),
    ("v3/gaussian.txt", include_str!("../v3/gaussian.txt")),
    ("v3/exact.txt", include_str!("../v3/exact.txt")),
    ("v3/bernoulli.txt", include_str!("../v3/bernoulli.txt")),
    ("v3/correlated.txt", include_str!("../v3/correlated.txt")),
    ("v3/streams.txt", include_str!("../v3/streams.txt")),
    ("v2/gaussian.txt", include_str!("../v2/gaussian.txt")),
    ("v2/bernoulli.txt", include_str!("../v2/bernoulli.txt")),
    ("v2/discrete.txt", include_str!("../v2/discrete.txt")),
];
/// What today's encoder writes for those targets.
const PINS: &str = include_str!("../encoder.txt");
/// Other messages that decode.
const DECODED: [&str; 4] = [
    include_str!("../v1/encoded.txt"),
    include_str!("../v1/decoded.txt"),
    include_str!("../v2/decoded.txt"),
    include_str!("../v3/decoded.txt"),
];
const REFUSED: [&str; 3] = [
    include_str!("../v1/refused.txt"),
    include_str!("../v2/refused.txt"),
    include_str!("../v3/refused.txt"),
];
/// Messages that are cut, or come in pieces.
const CUTS: &str = include_str!("../v3/cuts.txt");

struct Files {
    encoded: Vec<Vector>,
    decoded: Vec<Vector>,
    refused: Vec<Vector>,
}

fn main() {
    #[cfg(target_family = "wasm")]
    std::panic::set_hook(Box::new(|panic| report(&panic.to_string())));

    let parse = |files: &[&str]| -> Vec<Vector> {
        files
            .iter()
            .flat_map(|file| Vector::parse_all(file))
            .collect()
    };
    let files = Files {
        encoded: parse(&ENCODED.map(|file| file.1)),
        decoded: parse(&DECODED),
        refused: parse(&REFUSED),
    };
    let valid = || files.encoded.iter().chain(&files.decoded);
    match std::env::args().nth(1).as_deref().unwrap_or("check") {
        "check" => {
            let has_threads = cfg!(not(target_family = "wasm"));
            for threads in [1, 2, 7].into_iter().filter(|&n| n == 1 || has_threads) {
                valid().for_each(|vector| check::decodes(vector, threads));
                for vector in &files.encoded {
                    check::encodes(vector, PINS, threads);
                }
                for vector in &files.refused {
                    check::is_refused(vector, threads);
                }
                report(&format!(
                    "{}-bit, tier {}, threads {threads}: {} decoded, {} encoded, {} refused",
                    usize::BITS,
                    Tier::best().name(),
                    valid().count(),
                    files.encoded.len(),
                    files.refused.len(),
                ));
            }
        }
        "damage" => {
            let checked = valid().filter(|vector| vector.is_checked());
            let count: usize = checked.map(check::refuses_damage).sum();
            report(&format!("{count} flips and truncations refused"));
        }
        "feed" => {
            let cuts = parse(&[CUTS]);
            valid().chain(&cuts).for_each(check::decodes_when_fed);
            report(&format!("{} fed", valid().count() + cuts.len()));
        }
        "write" => {
            ENCODED.into_iter().for_each(write::fill);
            write::pin(&files.encoded);
        }
        _ => {
            eprintln!("usage: rcc-vectors [check | damage | feed | write]");
            std::process::exit(2);
        }
    }
}

#[cfg(not(target_family = "wasm"))]
fn report(line: &str) {
    println!("{line}");
}

/// Bare WebAssembly has no standard output, so `run-wasm.mjs` lends it one.
#[cfg(target_family = "wasm")]
#[expect(unsafe_code, reason = "a function of the host")]
fn report(line: &str) {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        safe fn print(start: *const u8, length: usize);
    }
    print(line.as_ptr(), line.len());
}
