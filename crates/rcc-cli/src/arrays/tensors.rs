//! `.safetensors`: the length of a JSON header, the header, and little-endian data in C order.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use anyhow::{Context, Result, bail, ensure};
use safetensors::tensor::Metadata;

use super::{Container, Dtype, Header};
use crate::shape::Shape;

/// Room for about 100,000 tensors.
const MAX_HEADER_BYTES: u64 = 1 << 24;

pub struct Tensors {
    file: BufReader<File>,
    metadata: Metadata,
    data_start: u64,
}

impl Tensors {
    pub fn new(mut file: BufReader<File>) -> Result<Self> {
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        ensure!(
            length <= MAX_HEADER_BYTES,
            "its header of {length} bytes is past the limit of {MAX_HEADER_BYTES}"
        );
        let metadata: Metadata = serde_json::from_reader(file.by_ref().take(length))
            .context("its safetensors header is damaged or cut short")?;
        let data_start = 8 + length;
        let stored = file.get_ref().metadata()?.len().saturating_sub(data_start);
        let needed = metadata.data_len() as u64;
        ensure!(
            stored == needed,
            "its tensors need {needed} bytes, but it has {stored}"
        );
        Ok(Self {
            file,
            metadata,
            data_start,
        })
    }
}

impl Container for Tensors {
    fn names(&self) -> Vec<String> {
        self.metadata.offset_keys()
    }

    fn open(&mut self, name: &str) -> Result<Option<(Header, Box<dyn Read + '_>)>> {
        let Some(tensor) = self.metadata.info(name) else {
            return Ok(None);
        };
        let header = Header {
            shape: Shape::new(tensor.shape.clone())?,
            dtype: dtype(tensor.dtype)?,
            big_endian: false,
            fortran_order: false,
        };
        // `Metadata` has checked the offsets against each other and against the shape.
        let (start, end) = tensor.data_offsets;
        self.file
            .seek(SeekFrom::Start(self.data_start + start as u64))?;
        Ok(Some((
            header,
            Box::new(self.file.by_ref().take((end - start) as u64)),
        )))
    }
}

fn dtype(stored: safetensors::Dtype) -> Result<Dtype> {
    use safetensors::Dtype::*;
    Ok(match stored {
        BOOL | U8 | U16 | U32 | U64 => Dtype::Unsigned(stored.bitsize() / 8),
        I8 | I16 | I32 | I64 => Dtype::Signed(stored.bitsize() / 8),
        F64 => Dtype::F64,
        F32 => Dtype::F32,
        F16 => Dtype::F16,
        BF16 => Dtype::Bf16,
        F8_E5M2 => Dtype::E5M2,
        F8_E4M3 => Dtype::E4M3,
        F8_E5M2FNUZ => Dtype::E5M2Fnuz,
        F8_E4M3FNUZ => Dtype::E4M3Fnuz,
        F8_E8M0 => Dtype::E8M0,
        _ => bail!("its dtype {stored:?} is not supported: save it as float32"),
    })
}
