//! Writers of the formats under test, which share no code with the binary.

use std::io::{Cursor, Write};

use serde_json::json;
use zip::CompressionMethod::Stored;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub type Arrays = Vec<(&'static str, Vec<u8>)>;

pub const MEANS: [f64; 6] = [0.5, -1.0, 2.0, 0.0, 1.5, -3.0];

pub fn target() -> Arrays {
    vec![
        ("q_mean", floats("(2, 3)", &MEANS)),
        ("q_std", floats("()", &[0.25])),
    ]
}

pub fn npy_with_dict(version: u8, dict: &str, data: &[u8]) -> Vec<u8> {
    let length = (dict.len() as u32).to_le_bytes();
    let length = &length[..if version == 1 { 2 } else { 4 }];
    [
        b"\x93NUMPY",
        &[version, 0][..],
        length,
        dict.as_bytes(),
        data,
    ]
    .concat()
}

pub fn dict(descr: &str, fortran_order: bool, shape: &str) -> String {
    let order = if fortran_order { "True" } else { "False" };
    let dict = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}");
    format!("{dict:117}\n")
}

pub fn npy(descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    npy_with_dict(1, &dict(descr, false, shape), data)
}

pub fn f64_bytes(values: &[f64]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

pub fn floats(shape: &str, values: &[f64]) -> Vec<u8> {
    npy("<f8", shape, &f64_bytes(values))
}

pub fn npz(arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    npz_with(
        arrays,
        SimpleFileOptions::default().compression_method(Stored),
    )
}

pub fn npz_with(arrays: &[(&str, Vec<u8>)], options: SimpleFileOptions) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in arrays {
        archive.start_file(format!("{name}.npy"), options).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// From each tensor's name, dtype, shape and data.
pub fn safetensors(tensors: &[(&str, &str, &[u64], &[u8])]) -> Vec<u8> {
    let (mut header, mut data) = (json!({"__metadata__": {"format": "pt"}}), Vec::new());
    for &(name, dtype, shape, bytes) in tensors {
        let offsets = [data.len(), data.len() + bytes.len()];
        header[name] = json!({"dtype": dtype, "shape": shape, "data_offsets": offsets});
        data.extend(bytes);
    }
    let header = format!("{header}   ").into_bytes();
    [(header.len() as u64).to_le_bytes().to_vec(), header, data].concat()
}
