//! Named arrays in `.npz` and `.safetensors` files.
//!
//! A [`Header`] is read first and costs next to nothing, so that a caller can refuse a file
//! before any of its data is inflated. Arrays that nobody asks for are never read.

mod dtype;
pub mod npy;
mod npz;
mod tensors;

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::shape::Shape;
use dtype::Dtype;

/// How an array is stored.
pub struct Header {
    pub shape: Shape,
    dtype: Dtype,
    big_endian: bool,
    fortran_order: bool,
}

/// A file format with named arrays.
trait Container {
    fn names(&self) -> Vec<String>;

    /// The header of an array and a reader of its data alone, if the file has that array.
    fn open(&mut self, name: &str) -> Result<Option<(Header, Box<dyn Read + '_>)>>;
}

/// An open file of arrays.
pub struct ArrayFile {
    pub path: PathBuf,
    container: Box<dyn Container>,
}

impl ArrayFile {
    /// Tells the format by the file's first bytes.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<Box<dyn Container>> {
            let mut file = BufReader::new(File::open(path)?);
            let mut start = Vec::new();
            file.by_ref().take(9).read_to_end(&mut start)?;
            file.rewind()
                .context("arrays must come from a file, not a pipe")?;
            match start[..] {
                [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
                    Ok(Box::new(npz::Npz::new(file)?))
                }
                [.., b'{'] => Ok(Box::new(tensors::Tensors::new(file)?)),
                [] => bail!("the file is empty"),
                _ if start.starts_with(npy::MAGIC) => {
                    bail!("it is one .npy array: save named arrays with numpy.savez")
                }
                _ => bail!("it is neither an .npz nor a .safetensors file"),
            }
        };
        let container = open().with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            path: path.into(),
            container,
        })
    }

    /// The shape of an array, if the file has it.
    pub fn shape(&mut self, name: &str) -> Result<Option<Shape>> {
        let opened = self
            .container
            .open(name)
            .with_context(|| cannot_read(name, &self.path))?;
        Ok(opened.map(|(header, _)| header.shape))
    }

    /// The [`Dtype::rounding`] of an array, or 0 if the file lacks it.
    pub fn rounding(&mut self, name: &str) -> Result<f64> {
        let opened = self.container.open(name)?;
        Ok(opened.map_or(0.0, |(header, _)| header.dtype.rounding()))
    }

    /// The names of all its arrays, in order.
    pub fn names(&self) -> Vec<String> {
        let mut names = self.container.names();
        names.sort();
        names
    }

    /// The error for a file that lacks `what`, with some of the names that it has.
    pub fn lacks(&self, what: &str) -> anyhow::Error {
        const SHOWN: usize = 8;
        let names = self.names();
        let more = if names.len() > SHOWN { " and more" } else { "" };
        let names: Vec<_> = names
            .iter()
            .take(SHOWN)
            .map(|name| format!("{name:.60}"))
            .collect();
        anyhow::anyhow!(
            "{} has no array {what}: it holds {names:?}{more}",
            self.path.display()
        )
    }

    /// The values of an array in C order, broadcast to `whole`. One value stays one value.
    pub fn read(&mut self, name: &str, whole: &Shape) -> Result<Vec<f64>> {
        let mut read = || {
            let (header, data) = self.container.open(name)?.context("it is missing")?;
            let values = header.read_values(data)?;
            let in_order = !header.fortran_order && values.len() == whole.count();
            if in_order || values.len() == 1 {
                return Ok(values);
            }
            let mut arranged = reserve(whole.count())?;
            if whole.count() > 0 {
                gather(&values, &header.axes(whole), &mut arranged);
            }
            anyhow::Ok(arranged)
        };
        read().with_context(|| cannot_read(name, &self.path))
    }
}

fn cannot_read(name: &str, path: &Path) -> String {
    format!("cannot read {name} in {}", path.display())
}

/// An empty vector with room for `count` values, or an error where `Vec` would abort.
pub fn reserve(count: usize) -> Result<Vec<f64>> {
    let mut values = Vec::new();
    ensure!(
        values.try_reserve_exact(count).is_ok(),
        "not enough memory for {count} elements"
    );
    Ok(values)
}

impl Header {
    /// Checks that `stored` bytes are as many as the shape and the type call for.
    fn check_size(&self, stored: u64) -> Result<()> {
        let needed = self.shape.count() as u64 * self.dtype.size() as u64;
        ensure!(
            stored == needed,
            "shape {} needs {needed} bytes, but it has {stored}",
            self.shape
        );
        Ok(())
    }

    /// Reads in chunks, so that memory is only touched for data that is really there.
    fn read_values(&self, mut data: impl Read) -> Result<Vec<f64>> {
        const CHUNK: usize = 1 << 13;
        let (count, size) = (self.shape.count(), self.dtype.size());
        let mut values = reserve(count)?;
        let mut buffer = vec![0; CHUNK * size];
        while values.len() < count {
            let bytes = &mut buffer[..size * CHUNK.min(count - values.len())];
            data.read_exact(bytes)
                .context("its data is damaged or cut short")?;
            if self.big_endian {
                bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
            }
            self.dtype.convert(bytes, &mut values);
        }
        // A zip entry's checksum is tested on reaching its end.
        let more = data.read(&mut [0]).context("its data is damaged")?;
        ensure!(more == 0, "it has more data than its shape needs");
        Ok(values)
    }

    /// The length of each axis of `whole`, and the stride along it in this array.
    fn axes(&self, whole: &Shape) -> Vec<(usize, usize)> {
        let own = self.shape.lengths();
        let mut axes: Vec<_> = whole.lengths().iter().map(|&length| (length, 0)).collect();
        for (axis, (_, stride)) in (0..own.len()).rev().zip(axes.iter_mut().rev()) {
            let faster = if self.fortran_order {
                &own[..axis]
            } else {
                &own[axis + 1..]
            };
            if own[axis] > 1 {
                *stride = faster.iter().product();
            }
        }
        axes
    }
}

/// Appends the elements along `axes`, each a length and a stride, with the last axis fastest.
fn gather(values: &[f64], axes: &[(usize, usize)], arranged: &mut Vec<f64>) {
    match *axes {
        [] => arranged.push(values[0]),
        [(length, stride)] => arranged.extend((0..length).map(|i| values[i * stride])),
        [(length, stride), ref inner @ ..] => {
            (0..length).for_each(|i| gather(&values[i * stride..], inner, arranged));
        }
    }
}
