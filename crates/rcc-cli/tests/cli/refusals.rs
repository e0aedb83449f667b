//! Bad input gets one line that names the cause, and changes no file.

use std::io::Cursor;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::Folder;
use crate::files::*;

/// Encodes the usual target with one array added or replaced, over an existing output.
#[track_caller]
fn refuses_array(name: &'static str, array: Vec<u8>, cause: &str) {
    let mut arrays = target();
    arrays.retain(|&(other, _)| other != name);
    arrays.push((name, array));
    refuses_file(&npz(&arrays), cause);
}

#[track_caller]
fn refuses_file(file: &[u8], cause: &str) {
    let folder = Folder::new();
    folder.write("in", file);
    folder.write("m", "an older message");
    folder.refuses("encode in -o m --sample z --seed 0", cause);
}

#[test]
fn a_bad_element_is_named_by_its_own_coordinates() {
    refuses_array(
        "q_mean",
        floats("(2, 3)", &[0.0, 0.0, 0.0, 0.0, 0.0, f64::NAN]),
        "q_mean[1, 2] is NaN",
    );
    refuses_array("q_std", floats("(2, 1)", &[1.0, 0.0]), "q_std[1, 0] is 0.0");
    refuses_array(
        "p_std",
        floats("(3,)", &[1.0, 1.0, -2.0]),
        "p_std[2] is -2.0",
    );
    refuses_array("p_mean", floats("()", &[f64::INFINITY]), "p_mean is inf");
    let data = f64_bytes(&[0.0, f64::NAN, 0.0, 0.0, 0.0, 0.0]);
    refuses_array(
        "q_mean",
        npy_with_dict(1, &dict("<f8", true, "(2, 3)"), &data),
        "q_mean[1, 0] is NaN",
    );
}

#[test]
fn missing_arrays_and_clashing_shapes() {
    refuses_file(
        &npz(&[("q_mean", floats("()", &[0.0])), ("sig\nma", vec![])]),
        r#"no array q_std: it holds ["q_mean", "sig\nma"]"#,
    );
    refuses_file(&npz(&[]), "no array q_mean");
    refuses_array(
        "p_std",
        floats("(2,)", &[1.0; 2]),
        "p_std has shape (2,), which does not broadcast with q_mean's (2, 3)",
    );
}

#[test]
fn other_types_and_other_files() {
    for (descr, cause) in [
        ("<c8", "complex"),
        ("|O", "pickled"),
        ("<U2", "text"),
        ("<M8[s]", "dtype <M8[s]"),
        ("|V4", "dtype |V4"),
        ("|V1", "which 8-bit type"),
    ] {
        refuses_array("q_std", npy(descr, "()", &[0; 8]), cause);
    }
    refuses_file(
        &safetensors(&[("q_mean", "C64", &[], &[0; 8])]),
        "q_mean in in: its dtype C64",
    );
    refuses_file(b"", "empty");
    refuses_file(b"q_mean,q_std\n0,1\n", "neither an .npz nor a .safetensors");
    refuses_file(&floats("()", &[1.0]), "numpy.savez");
    let mut checkpoint = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default();
    checkpoint.start_file("q/data.pkl", options).unwrap();
    refuses_file(&checkpoint.finish().unwrap().into_inner(), "torch.save");
    Folder::new().refuses("encode no\nfile -o m --seed 0", r"cannot read no\nfile");
}

#[test]
fn hostile_headers() {
    for shape in [
        "(1099511627776,)",
        "(4294967296, 4294967296)",
        "(0, 9223372036854775807, 9)",
    ] {
        refuses_array("q_std", floats(shape, &[]), "past the limit");
    }
    refuses_array(
        "q_std",
        floats("(100000000,)", &[1.0]),
        "needs 800000000 bytes, but it has 8",
    );
    refuses_array("q_std", floats("(-1,)", &[]), "a shape is lengths");
    refuses_array(
        "q_std",
        floats(&format!("({})", "1,".repeat(65)), &[1.0]),
        "at most 64 axes",
    );
    refuses_array(
        "q_std",
        b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(),
        "past the limit of 10000",
    );
    refuses_array(
        "q_std",
        npy_with_dict(1, &"[".repeat(9000), &[]),
        "no descr",
    );
    let ones = vec![1; 1 << 17];
    let outer = [
        ("q_mean", npy("|u1", "(131072, 1)", &ones)),
        ("q_std", npy("|u1", "(131072,)", &ones)),
    ];
    refuses_file(&npz(&outer), "(131072, 131072) is past the limit");
    refuses_file(b"\xff\xff\xff\xff\xff\xff\xff\xff{}", "past the limit");
    refuses_file(
        &safetensors(&[("q_mean", "F32", &[1 << 62, 4], &[])]),
        "header is damaged",
    );
}

#[test]
fn damaged_files_never_give_another_message() {
    let folder = Folder::new();
    let archive = npz_with(&target(), SimpleFileOptions::default());
    let tensors = safetensors(&[("q_mean", "I8", &[2], &[1, 2]), ("q_std", "U8", &[], &[1])]);
    for file in [&archive, &tensors] {
        for length in (0..file.len()).step_by(7) {
            refuses_file(&file[..length], "cannot read");
        }
    }
    let expected = folder.encode(&archive).0;
    for at in 0..archive.len() {
        let mut damaged = archive.clone();
        damaged[at] ^= 1 << (at % 8);
        folder.write("in", damaged);
        let output = folder
            .command("encode in -o out.rcc --method dither --seed 0")
            .output()
            .unwrap();
        assert!(
            matches!(output.status.code(), Some(0 | 1)),
            "byte {at}: {output:?}"
        );
        assert_eq!(folder.read("out.rcc"), expected, "byte {at}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn little_memory_is_an_error_and_not_an_abort() {
    let folder = Folder::new();
    let ones = vec![1; 1 << 14];
    folder.write(
        "in",
        npz(&[
            ("q_mean", npy("|u1", "(16384, 1)", &ones)),
            ("q_std", npy("|u1", "(16384,)", &ones)),
        ]),
    );
    let mut limited = std::process::Command::new("sh");
    let script = r#"ulimit -v 500000 && exec "$0" encode in -o m --seed 0"#;
    limited
        .current_dir(&folder.0)
        .args(["-c", script, env!("CARGO_BIN_EXE_rcc-cli")]);
    folder.check_refusal(&mut limited, "not enough memory for 268435456 elements");
}

#[test]
fn bad_arguments() {
    let folder = Folder::with_target();
    folder.refuses("encode q.npz", "not provided: --output");
    folder.refuses(
        "encode q.npz -o m --method best --seed 0",
        "choose from auto",
    );
    folder.refuses("encode q.npz -o m --effort 10 --seed 0", "effort");
    folder.refuses("encode q.npz -o m --seed -1", "'-1' for '--seed");
    folder.refuses(
        "decode m --prior q.npz -o z --shape 99999999999 --seed 0",
        "past the limit",
    );
}

#[test]
fn messages_that_do_not_match() {
    let folder = Folder::with_target();
    folder.run("encode q.npz -o m --seed 7");
    folder.run("encode q.npz -o bare --no-check --seed 0");
    let message = folder.read("m");
    folder.write("cut", &message[..message.len() - 1]);
    folder.write("named.npz", npz(&[("mean", floats("()", &[3.0]))]));
    folder.refuses("decode m --prior q.npz -o z --seed 8", "seed");
    folder.refuses("decode cut --prior q.npz -o z --seed 7", "cut");
    folder.refuses(
        "decode m --prior q.npz -o z --seed 7 --shape 7",
        "shape (7,)",
    );
    folder.refuses("decode bare --prior q.npz -o z --seed 0", "--no-check");
    folder.refuses(
        "decode m --prior named.npz -o z --seed 7 --shape 6",
        "no array p_mean",
    );
}

#[test]
fn a_misspelt_prior_is_refused_and_other_arrays_are_not() {
    let folder = Folder::with_target();
    folder.run("encode q.npz -o m --seed 0");
    let write = |names: &[&'static str]| {
        let extra = names.iter().map(|&name| (name, floats("()", &[1.0])));
        folder.write("in", npz(&[target(), extra.collect()].concat()));
    };
    let means = "p_mu p_means p_maen P_MEAN pMean prior_loc mean_p model.prior.mean prior";
    let stds = "p_sigma p_sdt pstd p-std p_log_std p_logvar priorScale sigma_p p";
    for (names, missing, other) in [(means, "p_mean", "p_std"), (stds, "p_std", "p_mean")] {
        for name in names.split(' ') {
            write(&[name, other]);
            let cause = format!("has no {missing}, but {name:?} looks like it");
            folder.refuses("encode in -o m --seed 0", &cause);
            folder.refuses("decode m --prior in -o z --seed 0 --shape 6", &cause);
            write(&[name, missing]);
            if !["p", "prior", "p_means"].contains(&name) {
                folder.run("encode in -o new --seed 0");
            }
        }
    }
    write(&["step", "steps", "params", "p_values", "q_sigma", "prompt"]);
    folder.run("encode in -o new --seed 0");
}

#[test]
fn an_unread_array_that_extends_a_read_one_is_refused() {
    let folder = Folder::with_target();
    folder.run("encode q.npz -o m --seed 0");
    let write = |name: &'static str| {
        let extra = [("p_mean", 0.0), ("p_std", 1.0), (name, 0.01)];
        let extra = extra.map(|(name, value)| (name, floats("()", &[value])));
        folder.write("in", npz(&[target(), extra.into()].concat()));
    };
    let names = "q_mean_scale q_std.zero_point Q_MEANScale scale_q_mean p_mean_offset p_std2";
    for name in names.split(' ') {
        write(name);
        let cause = format!("has {name:?}, which would be ignored");
        folder.refuses("encode in -o m --seed 0", &cause);
        folder.refuses("roundtrip in", &cause);
        // A decoder reads no value of the target.
        let decode = "decode m --prior in -o z --seed 0";
        if name.starts_with('p') {
            folder.refuses(decode, &cause);
        } else {
            folder.run(decode);
        }
    }
    for name in ["step_mean", "freq_std"] {
        write(name);
        folder.run("encode in -o new --seed 0");
    }
}
