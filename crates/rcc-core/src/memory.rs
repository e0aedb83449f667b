//! Allocations that grow with the input. They fail with an error, where `Vec` would abort the host.
//!
//! Small allocations of a bounded size are plain ones. They live on a headroom, which every large
//! allocation must leave, and which every step must find at its start, and now and then on its way.

use std::hint::black_box;
use std::ops::{Deref, DerefMut};

/// Several times what a few tiles take in plain allocations and on the stack.
const HEADROOM: usize = 2 << 20;
/// The bytes from which an allocation is large.
const LARGE: usize = 1 << 15;

/// The system refused an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("out of memory")]
pub struct OutOfMemory;

/// Fails unless `bytes` could be had beside the headroom.
pub fn check(bytes: usize) -> Result<(), OutOfMemory> {
    let mut probe = Vec::<u8>::new();
    let outcome = probe.try_reserve_exact(HEADROOM.saturating_add(bytes));
    // A compiler may assume that an allocation succeeds if nothing looks at it.
    black_box(probe);
    outcome.or(Err(OutOfMemory))
}

/// [`check`] before every eighth of many pieces of work, since a check may take a call to the system.
pub(crate) fn check_before(piece: usize) -> Result<(), OutOfMemory> {
    if piece % 8 == 7 { check(0) } else { Ok(()) }
}

/// Makes room for `more` items.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
    let before = items.capacity();
    items.try_reserve(more).or(Err(OutOfMemory))?;
    if (items.capacity() - before) * size_of::<T>() < LARGE {
        return Ok(());
    }
    check(0).inspect_err(|_| items.shrink_to(before))
}

/// An empty vector with room for `capacity` items.
#[inline]
pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut items = Vec::new();
    reserve(&mut items, capacity).map(|()| items)
}

/// [`Vec::push`].
#[inline]
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
    reserve(items, 1).map(|()| items.push(item))
}

/// [`Vec::resize`].
#[inline]
pub fn resize<T: Clone>(items: &mut Vec<T>, length: usize, item: T) -> Result<(), OutOfMemory> {
    reserve(items, length.saturating_sub(items.len())).map(|()| items.resize(length, item))
}

/// `vec![item; length]`.
#[inline]
pub fn filled<T: Clone>(item: T, length: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut items = Vec::new();
    resize(&mut items, length, item).map(|()| items)
}

/// `items.to_vec()`.
#[inline]
pub fn copied<T: Copy>(items: &[T]) -> Result<Vec<T>, OutOfMemory> {
    let mut copy = with_capacity(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
}

/// [`Iterator::collect`].
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub fn collect<T>(mut items: impl Iterator<Item = T>) -> Result<Vec<T>, OutOfMemory> {
    let (least, most) = items.size_hint();
    let mut all = with_capacity(least)?;
    if most == Some(least) {
        all.extend(items);
    } else {
        items.try_for_each(|item| push(&mut all, item))?;
    }
    Ok(all)
}

/// [`Iterator::collect`] of results, up to the first error.
#[inline]
pub fn try_collect<T, E: From<OutOfMemory>>(
    items: impl Iterator<Item = Result<T, E>>,
) -> Result<Vec<T>, E> {
    let mut all = with_capacity(items.size_hint().0)?;
    for item in items {
        push(&mut all, item?)?;
    }
    Ok(all)
}

/// An array that starts on a cache line, so that no vector straddles two.
pub(crate) struct Aligned<T> {
    room: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Aligned<T> {
    pub fn zeros(length: usize) -> Result<Self, OutOfMemory> {
        let spare = 64 / size_of::<T>();
        let mut room = filled(T::default(), length + spare)?;
        let start = room.as_ptr().align_offset(64).min(spare);
        room.truncate(start + length);
        Ok(Self { room, start })
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.room[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.room[self.start..]
    }
}
