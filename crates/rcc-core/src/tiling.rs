//! Cuts a step into tiles, which are coded apart, and in parallel. Every kind of step may use it.

use std::ops::Range;

use rcc_entropy::{Bookmark, RangeDecoder};

use crate::step::Context;
use crate::{Error, memory};

/// Tiles for each thread between two writes: enough to keep the threads busy, and few enough that
/// their codes take little memory.
const BATCH: usize = 8;
/// The codes of this many elements wait in a decoder's memory. Later tiles are read twice.
const HELD: usize = 1 << 20;

/// The sizes that a kind's tiles may have.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    /// The usual elements of a tile.
    pub usual: usize,
    /// How many times it may double.
    pub most_doublings: usize,
    /// Each tile has an overhead, so tiles double until their mean KL is this much.
    pub enough_bits: f64,
}

impl Sizes {
    pub fn doublings(self, elements: usize, kl_bits: f64) -> usize {
        let suffices =
            |size| size >= elements || kl_bits * size as f64 >= self.enough_bits * elements as f64;
        let least = (0..self.most_doublings).find(|doublings| suffices(self.usual << doublings));
        least.unwrap_or(self.most_doublings)
    }
}

/// One tile of a step.
#[derive(Clone, Copy)]
pub(crate) struct Tile<'a> {
    /// The place of its first element.
    pub start: usize,
    pub elements: usize,
    /// The step's context, with randomness of the tile's own.
    pub context: Context<'a>,
}

impl Tile<'_> {
    pub fn part(self) -> Range<usize> {
        self.start..self.start + self.elements
    }
}

/// The tiles of a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tiling {
    pub elements: usize,
    /// The elements of each tile but the last.
    pub size: usize,
    /// The number in the first tile's key.
    pub first: u64,
}

/// Tiles with codes `C` that have been read with models `M`, and found valid.
#[derive(Debug)]
pub struct Waiting<M, C> {
    tiling: Tiling,
    codes: Vec<Place<M, C>>,
}

/// A tile's code, or what it takes to read it again.
#[derive(Debug)]
enum Place<M, C> {
    Held(C),
    At(Bookmark, Box<M>),
}

impl Tiling {
    pub fn new(elements: usize, size: usize) -> Self {
        Self {
            elements,
            size,
            first: 0,
        }
    }

    pub fn tiles(self, context: Context) -> impl ExactSizeIterator<Item = Tile> {
        let starts = (0..self.elements).step_by(self.size).enumerate();
        starts.map(move |(index, start)| Tile {
            start,
            elements: self.size.min(self.elements - start),
            context: Context {
                key: context.key.tile(self.first + index as u64),
                ..context
            },
        })
    }

    /// Has `search` draw each tile's sample, in parallel, and gives the codes to `write` in order.
    pub fn encode<T: Send, C: Send>(
        self,
        context: Context,
        sample: &mut [T],
        search: impl Fn(Tile, &mut [T]) -> Result<C, Error> + Sync,
        mut write: impl FnMut(Tile, C),
    ) -> Result<(), Error> {
        let runtime = context.runtime;
        let mut tiles = self.tiles(context).zip(sample.chunks_mut(self.size));
        // Counting the cores is slow enough to show in a small step.
        let threads = if tiles.len() > 1 {
            runtime.threads()
        } else {
            1
        };
        while tiles.len() > 0 {
            let batch = tiles.by_ref().take(BATCH * threads);
            let codes = runtime.try_map(batch, |(tile, sample)| {
                counted(tile, || search(tile, sample)).map(|code| (tile, code))
            })?;
            codes.into_iter().for_each(|(tile, code)| write(tile, code));
        }
        Ok(())
    }

    /// Has `read` take every tile's code, so that a refusal comes before any sample is written.
    pub fn read<M: Clone, C>(
        self,
        context: Context,
        models: &mut M,
        range: &mut RangeDecoder,
        read: impl Fn(&mut M, &mut RangeDecoder, Tile) -> Result<C, Error>,
    ) -> Result<Waiting<M, C>, Error> {
        let codes = self.tiles(context).map(|tile| {
            context.runtime.progress.check()?;
            memory::check_before(tile.start / self.size)?;
            let place = || Place::At(range.bookmark(), Box::new(models.clone()));
            let place = (tile.start >= HELD).then(place);
            read(models, range, tile).map(|code| place.unwrap_or(Place::Held(code)))
        });
        memory::try_collect(codes).map(|codes| Waiting {
            tiling: self,
            codes,
        })
    }
}

impl<M: Send, C: Send> Waiting<M, C> {
    /// A step of one tile.
    pub(crate) fn whole(elements: usize, code: C) -> Self {
        Self {
            tiling: Tiling::new(elements, elements),
            codes: vec![Place::Held(code)],
        }
    }

    /// Has `rebuild` write each tile's sample, in parallel. `read` is what [`Tiling::read`] had.
    pub(crate) fn rebuild<T: Send>(
        self,
        context: Context,
        range: &RangeDecoder,
        sample: &mut [T],
        read: impl Fn(&mut M, &mut RangeDecoder, Tile) -> Result<C, Error> + Sync,
        rebuild: impl Fn(C, Tile, &mut [T]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let tiles = self.tiling.tiles(context).zip(self.codes);
        let tiles = tiles.zip(sample.chunks_mut(self.tiling.size));
        let done = context.runtime.try_map(tiles, |((tile, place), sample)| {
            counted(tile, || {
                let code = match place {
                    Place::Held(code) => code,
                    Place::At(at, mut models) => read(&mut models, &mut range.reread(at), tile)?,
                };
                rebuild(code, tile, sample)
            })
        });
        done.map(drop)
    }
}

/// Does a tile's work unless the step is cancelled, and reports it.
fn counted<R>(tile: Tile, work: impl FnOnce() -> Result<R, Error>) -> Result<R, Error> {
    let progress = &tile.context.runtime.progress;
    progress.check()?;
    let result = work()?;
    progress.advance(tile.elements)?;
    Ok(result)
}
