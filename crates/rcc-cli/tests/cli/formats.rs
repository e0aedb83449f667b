//! However the same values are stored, the message and the sample are the same.

use std::io::{Cursor, Write};

use zip::CompressionMethod::{Deflated, Stored};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::Folder;
use crate::files::*;

/// A `.npy` type, a safetensors type, a size in bytes, and bit patterns with their values.
type Case = (Option<&'static str>, &'static str, usize, [(u64, f64); 3]);

const TYPES: [Case; 18] = [
    (
        Some("f8"),
        "F64",
        8,
        [
            (0x3ff8 << 48, 1.5),
            (0xc0 << 56, -2.0),
            (0x3fb9_9999_9999_999a, 0.1),
        ],
    ),
    (
        Some("f4"),
        "F32",
        4,
        [
            (0x3fc0_0000, 1.5),
            (0xc000_0000, -2.0),
            (0x3dcc_cccd, 0.1f32 as f64),
        ],
    ),
    (
        Some("f2"),
        "F16",
        2,
        [(0x3e00, 1.5), (0xfbff, -65504.0), (3, 3.0 / 16_777_216.0)],
    ),
    (
        None,
        "BF16",
        2,
        [(0x3fc0, 1.5), (0xc000, -2.0), (0x3c01, 129.0 / 16384.0)],
    ),
    (
        None,
        "F8_E5M2",
        1,
        [(0x3e, 1.5), (0xfb, -57344.0), (1, 1.0 / 65536.0)],
    ),
    (
        None,
        "F8_E4M3",
        1,
        [(0x3c, 1.5), (0xfe, -448.0), (1, 1.0 / 512.0)],
    ),
    (
        None,
        "F8_E5M2FNUZ",
        1,
        [(0x42, 1.5), (0xff, -57344.0), (1, 1.0 / 131_072.0)],
    ),
    (
        None,
        "F8_E4M3FNUZ",
        1,
        [(0x44, 1.5), (0xff, -240.0), (1, 1.0 / 1024.0)],
    ),
    (None, "F8_E8M0", 1, [(127, 1.0), (130, 8.0), (125, 0.25)]),
    (
        Some("i1"),
        "I8",
        1,
        [(1, 1.0), (0x80, -128.0), (0xff, -1.0)],
    ),
    (
        Some("i2"),
        "I16",
        2,
        [(258, 258.0), (0x8000, -32768.0), (0xffff, -1.0)],
    ),
    (
        Some("i4"),
        "I32",
        4,
        [
            (258, 258.0),
            (1 << 31, -2_147_483_648.0),
            (0xffff_ffff, -1.0),
        ],
    ),
    (
        Some("i8"),
        "I64",
        8,
        [(258, 258.0), (1 << 33, 8_589_934_592.0), (u64::MAX, -1.0)],
    ),
    (Some("u1"), "U8", 1, [(1, 1.0), (0, 0.0), (255, 255.0)]),
    (
        Some("u2"),
        "U16",
        2,
        [(258, 258.0), (0, 0.0), (0xffff, 65535.0)],
    ),
    (
        Some("u4"),
        "U32",
        4,
        [(258, 258.0), (0, 0.0), (1 << 31, 2_147_483_648.0)],
    ),
    (
        Some("u8"),
        "U64",
        8,
        [(258, 258.0), (0, 0.0), (1 << 33, 8_589_934_592.0)],
    ),
    (Some("b1"), "BOOL", 1, [(1, 1.0), (0, 0.0), (1, 1.0)]),
];

#[test]
fn every_type_in_either_byte_order() {
    let folder = Folder::new();
    // The type under test is the prior's mean too, so any change to a value changes the sample.
    let means = |array: Vec<u8>| {
        npz(&[
            ("q_mean", array.clone()),
            ("p_mean", array),
            ("q_std", floats("()", &[0.5])),
        ])
    };
    for (descr, dtype, size, elements) in TYPES {
        let expected = folder.encode(&means(floats("(3,)", &elements.map(|(_, value)| value))));
        let little = elements
            .map(|(bits, _)| bits.to_le_bytes()[..size].to_vec())
            .concat();
        let big = elements
            .map(|(bits, _)| bits.to_be_bytes()[8 - size..].to_vec())
            .concat();
        let mut files = vec![safetensors(&[
            ("other", "C64", &[1], &[0; 8]),
            ("q_mean", dtype, &[3], &little),
            ("p_mean", dtype, &[3], &little),
            ("q_std", "F32", &[], &0.5f32.to_le_bytes()),
        ])];
        match descr {
            Some(descr) if size == 1 => {
                files.push(means(npy(&format!("|{descr}"), "(3,)", &little)))
            }
            Some(descr) => files.extend(
                [("<", &little), (">", &big)]
                    .map(|(order, data)| means(npy(&format!("{order}{descr}"), "(3,)", data))),
            ),
            None if dtype == "BF16" => {
                files.extend(["<V2", "|V2"].map(|descr| means(npy(descr, "(3,)", &little))))
            }
            None => {}
        }
        for file in files {
            assert_eq!(folder.encode(&file), expected, "{dtype}");
        }
    }
}

#[test]
fn narrow_types_keep_their_infinities_and_nans() {
    let folder = Folder::new();
    let cases: [(_, &[u8], _); 7] = [
        ("F16", &[0, 0xfc], "-inf"),
        ("F16", &[1, 0x7c], "NaN"),
        ("F8_E5M2", &[0x7c], "inf"),
        ("F8_E4M3", &[0xff], "NaN"),
        ("F8_E4M3FNUZ", &[0x80], "NaN"),
        ("F8_E5M2FNUZ", &[0x80], "NaN"),
        ("F8_E8M0", &[0xff], "NaN"),
    ];
    for (dtype, data, value) in cases {
        folder.write(
            "in",
            safetensors(&[("q_mean", dtype, &[], data), ("q_std", "U8", &[], &[1])]),
        );
        folder.refuses("encode in -o m --seed 0", &format!("q_mean is {value},"));
    }
}

#[test]
fn compression_zip64_versions_and_extra_arrays() {
    let folder = Folder::new();
    let expected = folder.encode(&npz(&target()));
    for (version, method, zip64) in [(1, Deflated, false), (2, Stored, true), (3, Deflated, true)] {
        let arrays = [
            ("pickled", npy("|O", "()", b"not read")),
            ("q_std", floats("(1, 1)", &[0.25])),
            (
                "q_mean",
                npy_with_dict(version, &dict("<f8", false, "(2, 3)"), &f64_bytes(&MEANS)),
            ),
        ];
        let options = SimpleFileOptions::default()
            .compression_method(method)
            .large_file(zip64);
        assert_eq!(folder.encode(&npz_with(&arrays, options)), expected);
    }
}

#[test]
fn broadcasting_and_fortran_order() {
    let folder = Folder::new();
    let mean = |i: usize, j: usize, k: usize| (i + 2 * j) as f64 - k as f64 / 4.0;
    let q_std = |i: usize, _, k: usize| (1 + i + 2 * k) as f64 / 16.0;
    let p_std = |_, j: usize, _| 2.0 + j as f64;
    let full = |value: fn(usize, usize, usize) -> f64| {
        floats(
            "(2, 3, 4)",
            &(0..24)
                .map(|n| value(n / 12, n / 4 % 3, n % 4))
                .collect::<Vec<_>>(),
        )
    };
    let fortran =
        |shape, values: Vec<f64>| npy_with_dict(1, &dict("<f8", true, shape), &f64_bytes(&values));
    let expected = folder.encode(&npz(&[
        ("q_mean", full(mean)),
        ("q_std", full(q_std)),
        ("p_std", full(p_std)),
    ]));
    let compact = [
        (
            "q_mean",
            fortran(
                "(2, 3, 4)",
                (0..24).map(|n| mean(n % 2, n / 2 % 3, n / 6)).collect(),
            ),
        ),
        (
            "q_std",
            fortran(
                "(2, 1, 4)",
                (0..8).map(|n| q_std(n % 2, 0, n / 2)).collect(),
            ),
        ),
        ("p_std", floats("(3, 1)", &[2.0, 3.0, 4.0])),
    ];
    assert_eq!(folder.encode(&npz(&compact)), expected);
}

#[test]
fn headers_as_other_programs_write_them() {
    let folder = Folder::new();
    let expected = folder.encode(&npz(&target()));
    let native: Vec<_> = MEANS.iter().flat_map(|mean| mean.to_ne_bytes()).collect();
    let (little, shape) = (f64_bytes(&MEANS), "(2, 3)");
    let quoted = r#"{"shape" : (2,3), "fortran_order" : False, "descr" : "<f8"}"#;
    for (dict, data) in [
        (quoted.into(), &little),
        (dict("<f8", false, "(2L, 3L)"), &little),
        (dict("<d", false, shape), &little),
        (dict("=f8", false, shape), &native),
        (dict("float64", false, shape), &native),
    ] {
        let mut arrays = target();
        arrays[0].1 = npy_with_dict(1, &dict, data);
        assert_eq!(folder.encode(&npz(&arrays)), expected, "{dict}");
    }
}

#[test]
fn a_member_needs_no_ending() {
    let folder = Folder::new();
    let p_std = floats("()", &[2.0]);
    let mut archive = ZipWriter::new_append(Cursor::new(npz(&target()))).unwrap();
    let options = SimpleFileOptions::default();
    archive.start_file("p_std", options).unwrap();
    archive.write_all(&p_std).unwrap();
    assert_eq!(
        folder.encode(archive.finish().unwrap().get_ref()),
        folder.encode(&npz(&[target(), vec![("p_std", p_std)]].concat()))
    );
}
