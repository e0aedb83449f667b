//! What the commands give for good input.

use rcc_codec::{Gaussian, Method, Options, derive_seed, encode_gaussian, encode_gaussian_within};

use crate::Folder;
use crate::files::{MEANS, floats, npz, target};

#[test]
fn the_files_are_the_librarys_message_and_sample() {
    let folder = Folder::with_target();
    for (method, check) in Method::ALL.into_iter().zip([true, false, true, true, true]) {
        let options = Options::default()
            .with_method(method)
            .with_effort(2)
            .with_check(check);
        let (target, prior) = (Gaussian::new(&MEANS, 0.25), Gaussian::new(0.0, 1.0));
        let mut sample = [0.0; 6];
        let encoded = encode_gaussian(target, prior, u64::MAX, options, &mut sample).unwrap();

        let shared = format!(
            "--seed {}{}",
            u64::MAX,
            if check { "" } else { " --no-check" }
        );
        let report = folder.json(&format!(
            "encode q.npz -o m --sample sent --method {method} --effort 2 {shared}"
        ));
        folder.run(&format!(
            "decode m --prior q.npz -o got --threads 3 {shared}"
        ));
        assert_eq!(folder.read("m"), encoded.message);
        assert_eq!(folder.read("sent"), floats("(2, 3)", &sample));
        assert_eq!(folder.read("got"), folder.read("sent"));
        assert_eq!(report["message_bits"], 8 * encoded.message.len());
        assert_eq!(report["method"], method.to_string());
        assert!((report["kl_bits"].as_f64().unwrap() - encoded.kl_bits).abs() < 1e-9);
        assert!(report["encode_seconds"].as_f64().unwrap() > 0.0);
    }
}

#[test]
fn a_budget_gives_the_librarys_message_and_says_what_it_delivered() {
    let folder = Folder::with_target();
    let (target, prior) = (Gaussian::new(&MEANS, 0.25), Gaussian::new(0.0, 1.0));
    let sample = &mut [0.0; 6];
    let encoded = encode_gaussian_within(target, prior, 16, 7, Options::default(), sample).unwrap();
    let report = folder.json("encode q.npz -o m --bits 16 --seed 7");
    assert_eq!(folder.read("m"), encoded.message);
    assert!((report["delivered_bits"].as_f64().unwrap() - encoded.delivered_bits).abs() < 1e-9);
    assert!(
        folder
            .run("roundtrip q.npz --bits 16")
            .contains("no draw from the target")
    );
    folder.refuses("encode q.npz -o n --bits 0 --seed 7", "at least");
}

#[test]
fn decode_takes_the_shape_from_the_prior_or_the_option() {
    let folder = Folder::with_target();
    folder.run("encode q.npz -o m --sample sent --seed 0");
    folder.write(
        "full.npz",
        npz(&[
            ("p_mean", floats("(2, 1)", &[0.0; 2])),
            ("p_std", floats("(3,)", &[1.0; 3])),
        ]),
    );
    folder.write("scalar.npz", npz(&[("p_std", floats("()", &[1.0]))]));
    for prior in [
        "full.npz",
        "scalar.npz --shape 2,3",
        "scalar.npz --shape 2x3",
        "q.npz --shape (2,3)",
    ] {
        folder.run(&format!("decode m -o got --prior {prior} --seed 0"));
        assert_eq!(folder.read("got"), folder.read("sent"), "{prior}");
    }
    folder.refuses(
        "decode m -o z --prior scalar.npz --seed 0",
        "shape (): see --shape",
    );
    folder.refuses(
        "decode m -o z --prior full.npz --shape 3 --seed 0",
        "p_mean has shape (2, 1), which does not",
    );
}

#[test]
fn scalars_and_empty_arrays_keep_their_shapes() {
    let folder = Folder::new();
    for (shape, means) in [("()", &[1.0][..]), ("(0,)", &[]), ("(3, 0, 2)", &[])] {
        folder.write(
            "q.npz",
            npz(&[
                ("q_mean", floats(shape, means)),
                ("q_std", floats("()", &[0.5])),
            ]),
        );
        folder.run("roundtrip q.npz -o m");
        folder.run("decode m --prior q.npz -o z --seed 0");
        let (got, like) = (folder.read("z"), floats(shape, means));
        assert_eq!((&got[..128], got.len()), (&like[..128], like.len()));
    }
}

#[test]
fn roundtrip_measures_the_sample() {
    let folder = Folder::with_target();
    let report = folder.json("roundtrip q.npz --sample z");
    let sample: Vec<_> = folder.read("z")[128..]
        .as_chunks()
        .0
        .iter()
        .map(|&b| f64::from_le_bytes(b))
        .collect();
    let sum = |term: fn(f64, f64) -> f64| {
        sample
            .iter()
            .zip(MEANS)
            .map(|(&z, m)| term(z, m))
            .sum::<f64>()
    };
    let error = (sum(|z, m| (z - m) * (z - m)) / 6.0).sqrt() / 0.25;
    let shifts = sum(|_, m| m * m);
    let kept = sum(|z, m| z * m) / shifts;
    for (key, value) in [
        ("error", error),
        ("shift_kept", kept),
        ("shift_kept_spread", 0.25 / shifts.sqrt()),
    ] {
        assert!(
            (report[key].as_f64().unwrap() - value).abs() < 1e-12,
            "{key}"
        );
    }
}

#[test]
fn a_real_posterior_saved_by_numpy_round_trips() {
    let folder = Folder::new();
    folder.write(
        "q.npz",
        include_bytes!("../../../../examples/data/bayes-net.npz"),
    );
    let text = folder.run("roundtrip q.npz --effort 1");
    for part in [
        "6435 in shape (6435,)",
        "KL          131",
        "times KL",
        "bit for bit",
        "shift kept",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

#[test]
fn a_standard_normal_prior_needs_only_a_shape() {
    let folder = Folder::with_target();
    folder.run("encode q.npz -o m --sample sent --seed 0");
    folder.run("decode m --shape 2,3 -o received --seed 0");
    assert_eq!(folder.read("sent"), folder.read("received"));
    folder.refuses("decode m -o z --seed 0", "--prior, or --shape");
}

#[test]
fn another_prior_is_refused_unless_asked_for() {
    let folder = Folder::with_target();
    folder.run("encode q.npz -o m --sample sent --seed 0");
    folder.write("p.npz", npz(&[("p_mean", floats("()", &[50.0]))]));
    let line = "decode m --prior p.npz --shape 2,3 -o moved --seed 0";
    folder.refuses(line, "--any-prior");
    folder.run(&format!("{line} --any-prior"));
    assert_ne!(folder.read("moved"), folder.read("sent"));
}

#[test]
fn a_seed_is_required_and_may_be_a_tuple() {
    let folder = Folder::with_target();
    folder.run("encode q.npz -o m --seed 3,17,4 --sample sent");
    let seed = derive_seed(derive_seed(3, 17), 4);
    folder.run(&format!("decode m --prior q.npz -o got --seed {seed}"));
    assert_eq!(folder.read("got"), folder.read("sent"));
    folder.refuses("decode m --prior q.npz -o z --seed 17,3,4", "seed is wrong");
    folder.refuses("encode q.npz -o m --seed 3,", "'3,' for '--seed");
    for line in ["encode q.npz -o m", "decode m --prior q.npz -o z"] {
        folder.refuses(
            line,
            "give --seed: messages with one seed share their noise",
        );
    }
}

#[test]
fn the_report_names_the_prior() {
    let folder = Folder::with_target();
    let text = folder.run("roundtrip q.npz");
    assert!(text.contains("p_mean 0 by default, p_std 1 by default"));
    let arrays = [target(), vec![("p_std", floats("()", &[2.0]))]].concat();
    folder.write("q.npz", npz(&arrays));
    let text = folder.run("roundtrip q.npz");
    assert!(text.contains("p_mean 0 by default, p_std from the file"));
    let report = folder.json("roundtrip q.npz");
    assert_eq!(report["prior"], serde_json::json!(["p_std"]));
}
