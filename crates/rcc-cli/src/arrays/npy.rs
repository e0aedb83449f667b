//! NumPy's `.npy` format: a magic string, a version, a Python dict with three keys, and the data.

use std::io::{self, Read, Write};

use anyhow::{Context, Result, bail, ensure};

use super::{Dtype, Header};
use crate::shape::Shape;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// The longest dict that `numpy.load` accepts.
const MAX_DICT_BYTES: u32 = 10_000;

/// Writes float64 values in C order, as `numpy.save` does.
pub fn write(file: &mut dyn Write, shape: &Shape, values: &[f64]) -> io::Result<()> {
    let dict = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}");
    // Spaces and a newline pad the dict so that the data starts on a multiple of 64 bytes.
    let preamble = MAGIC.len() + 4;
    let width = (preamble + dict.len() + 1).next_multiple_of(64) - preamble - 1;
    file.write_all(&[MAGIC, &[1, 0], &(width as u16 + 1).to_le_bytes()].concat())?;
    writeln!(file, "{dict:width$}")?;
    values.chunks(1 << 13).try_for_each(|chunk| {
        let bytes: Vec<_> = chunk.iter().map(|value| value.to_le_bytes()).collect();
        file.write_all(bytes.as_flattened())
    })
}

/// Reads up to the data of a `.npy` file of `file_size` bytes.
pub(super) fn read_header(file: &mut impl Read, file_size: u64) -> Result<Header> {
    let mut fill = |bytes: &mut [u8]| {
        file.read_exact(bytes)
            .context("its header is damaged or cut short")
    };
    let mut start = [0; 8];
    fill(&mut start)?;
    let length_size = match start.strip_prefix(MAGIC) {
        Some([1, 0]) => 2,
        Some([2 | 3, 0]) => 4,
        Some([major, minor]) => bail!("its .npy version {major}.{minor} is unknown"),
        _ => bail!("it is not a .npy array"),
    };
    let mut length = [0; 4];
    fill(&mut length[..length_size])?;
    let length = u32::from_le_bytes(length);
    ensure!(
        length <= MAX_DICT_BYTES,
        "its header of {length} bytes is past the limit of {MAX_DICT_BYTES}"
    );
    let mut dict = vec![0; length as usize];
    fill(&mut dict)?;

    let header = parse_dict(&String::from_utf8_lossy(&dict))?;
    header.check_size(file_size.saturating_sub((start.len() + length_size + dict.len()) as u64))?;
    Ok(header)
}

/// The three values of a plain array's dict are flat, so each ends at the first sign of its end.
/// `npyz` and `py_literal` refuse Python 2's `3L`, and recurse as deep as a hostile header asks.
fn parse_dict(dict: &str) -> Result<Header> {
    let dict = dict.replace('"', "'");
    let value_of = |key: &str, ends: &[char]| {
        let value = dict
            .split_once(&format!("'{key}'"))
            .and_then(|(_, rest)| rest.trim_start().strip_prefix(':')?.split_once(ends));
        value
            .map(|(value, _)| value.trim())
            .with_context(|| format!("its header has no {key}"))
    };
    let descr = value_of("descr", &[',', '}'])?;
    ensure!(
        !descr.starts_with('['),
        "it holds records, not real numbers"
    );
    let (dtype, big_endian) = parse_descr(descr.trim_matches('\''))?;
    let fortran_order = match value_of("fortran_order", &[',', '}'])? {
        "True" => true,
        "False" => false,
        _ => bail!("its header's fortran_order is neither True nor False"),
    };
    let shape = value_of("shape", &[')'])?.replace('L', "").parse()?;
    Ok(Header {
        shape,
        dtype,
        big_endian,
        fortran_order,
    })
}

/// The type that a string such as `<f4` names, and whether it is big-endian.
fn parse_descr(descr: &str) -> Result<(Dtype, bool)> {
    let dtype = match descr.trim_start_matches(['<', '>', '|', '=']) {
        "f8" | "d" | "float64" | "double" | "float" => Dtype::F64,
        "f4" | "f" | "float32" | "single" => Dtype::F32,
        "f2" | "e" | "float16" | "half" => Dtype::F16,
        "i1" | "b" | "int8" => Dtype::Signed(1),
        "i2" | "h" | "int16" => Dtype::Signed(2),
        "i4" | "i" | "int32" => Dtype::Signed(4),
        "i8" | "q" | "int64" => Dtype::Signed(8),
        "u1" | "B" | "uint8" | "b1" | "?" | "bool" => Dtype::Unsigned(1),
        "u2" | "H" | "uint16" => Dtype::Unsigned(2),
        "u4" | "I" | "uint32" => Dtype::Unsigned(4),
        "u8" | "Q" | "uint64" => Dtype::Unsigned(8),
        // The bfloat16 of JAX and MLX is saved as `<V2`, and as `|V2` once NumPy has loaded it.
        "V2" => Dtype::Bf16,
        "V1" | "f1" => bail!("NumPy did not record which 8-bit type it holds: save it as float32"),
        code if code.starts_with('O') => bail!("it holds pickled Python objects, not real numbers"),
        code if code.starts_with('c') => bail!("it holds complex numbers, not real numbers"),
        code if code.starts_with(['S', 'U']) => bail!("it holds text, not real numbers"),
        _ => bail!("its dtype {descr:.20} is not supported: save it as float64"),
    };
    let native_is_big = cfg!(target_endian = "big") && !descr.starts_with('<');
    Ok((dtype, descr.starts_with('>') || native_is_big))
}
