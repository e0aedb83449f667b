//! From bytes to symbols.

use std::borrow::Cow;

use super::{
    Ending, FULL_RANGE, MAX_TOTAL, NIBBLE_RANGE, NOWHERE, SHORT_SPAN, Spent, WINDOW_BYTES,
    copy_with_room, free_bits, slot_width, told,
};
use crate::Error;

/// The slot that a message falls in. Most models only compare it, which needs no slow division.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    offset: u64,
    width: u64,
}

impl Slot {
    #[inline]
    pub fn index(self) -> u64 {
        self.offset / self.width
    }

    /// Whether the index is at least `start`, which is at most the total.
    #[inline]
    pub fn reaches(self, start: u64) -> bool {
        self.offset >= start * self.width
    }

    /// Within one of the top 8 bits of the index, if the total is [`MAX_TOTAL`].
    #[inline]
    pub fn rough_byte(self) -> u8 {
        ((self.offset >> 32) as u32 / (self.width >> 8) as u32).min(255) as u8
    }
}

/// Reads the values of a [`RangeEncoder`](super::RangeEncoder)'s message.
///
/// A value is returned only if the data settles it. A message that was cut short therefore gives
/// the right values and then [`Error::Truncated`], never a wrong value.
#[derive(Clone, Debug)]
pub struct RangeDecoder<'a> {
    data: Cow<'a, [u8]>,
    /// Where the window starts in `data`.
    window: usize,
    /// The window's value less the encoder's `low`.
    offset: u64,
    range: u64,
    span: Span,
}

/// The open span, if there is one.
#[derive(Clone, Copy, Debug)]
struct Span {
    /// It is long once the window is past this.
    short_until: usize,
    /// The window where it told its length, and that length.
    told: Option<(usize, u64)>,
}

impl Span {
    const NONE: Self = Self {
        short_until: NOWHERE,
        told: None,
    };
}

/// A place in a message. It is void once the decoder has been fed.
#[derive(Clone, Copy, Debug)]
pub struct Bookmark {
    window: usize,
    offset: u64,
    range: u64,
    span: Span,
}

impl<'a> RangeDecoder<'a> {
    /// Starts at the first byte of `data`, which may go on past the end of the message.
    pub fn new(data: impl Into<Cow<'a, [u8]>>) -> Self {
        let data = data.into();
        let offset = read_window(&data, 0);
        Self {
            data,
            window: 0,
            offset,
            range: FULL_RANGE,
            span: Span::NONE,
        }
    }

    /// Starts after the first four bits of `data`; see [the encoder's](super::RangeEncoder::after_nibble).
    pub fn after_nibble(data: impl Into<Cow<'a, [u8]>>) -> Self {
        let start = Self::new(data);
        Self {
            offset: start.offset % NIBBLE_RANGE,
            range: NIBBLE_RANGE,
            ..start
        }
    }

    /// The information in the values so far.
    pub fn spent(&self) -> Spent {
        Spent {
            bytes: self.window,
            range: self.range,
        }
    }

    /// A copy, if there is memory for one.
    pub fn try_clone(&self) -> Option<Self> {
        let data = match &self.data {
            Cow::Borrowed(data) => Cow::Borrowed(*data),
            Cow::Owned(data) => Cow::Owned(copy_with_room(data)?),
        };
        Some(Self { data, ..*self })
    }

    /// All the data that the decoder was given.
    pub fn data(&self) -> &[u8] {
        &self.data
    }

    /// Adds `bytes` to the data. Without memory for them it does nothing, and gives `None`.
    #[must_use]
    pub fn feed(&mut self, bytes: &[u8]) -> Option<()> {
        if let Cow::Borrowed(data) = self.data {
            self.data = Cow::Owned(copy_with_room(data)?);
        }
        let (low, data) = (self.low(), self.data.to_mut());
        data.try_reserve(bytes.len()).ok()?;
        data.extend_from_slice(bytes);
        self.offset = read_window(data, self.window).wrapping_sub(low);
        Some(())
    }

    /// Undoes [`RangeEncoder::flush`](super::RangeEncoder::flush). After an error it has not moved.
    pub fn flush(&mut self) -> Result<(), Error> {
        let end = self.finish()?;
        if end > self.data.len() {
            return Err(Error::Truncated);
        }
        (self.window, self.offset, self.range) = (end, read_window(&self.data, end), FULL_RANGE);
        Ok(())
    }

    /// Starts a span where [the encoder](super::RangeEncoder::open_span) did.
    pub fn open_span(&mut self) {
        self.span.short_until = self.window + SHORT_SPAN;
    }

    /// Ends the span, and refuses one that told another length.
    pub fn close_span(&mut self) -> Result<(), Error> {
        match std::mem::replace(&mut self.span, Span::NONE).told {
            Some((window, length)) if length != told(window, self.window) => Err(Error::Corrupt),
            _ => Ok(()),
        }
    }

    /// The open span cannot be read from fewer bytes of data than this.
    pub fn needed(&self) -> u64 {
        (self.span.told).map_or(0, |(window, length)| window as u64 + length)
    }

    #[cold]
    fn read_length(&mut self) -> Result<(), Error> {
        self.span.short_until = NOWHERE;
        let window = self.window;
        let length = self.take(MAX_TOTAL, slot_itself)?;
        self.span.told = Some((window, length));
        Ok(())
    }

    /// The place after the values so far.
    pub fn bookmark(&self) -> Bookmark {
        Bookmark {
            window: self.window,
            offset: self.offset,
            range: self.range,
            span: self.span,
        }
    }

    /// Goes back to one of this decoder's bookmarks.
    pub fn rewind(&mut self, bookmark: Bookmark) {
        (self.window, self.offset) = (bookmark.window, bookmark.offset);
        (self.range, self.span) = (bookmark.range, bookmark.span);
    }

    /// Another decoder of the same data, which goes on from one of this decoder's bookmarks.
    pub fn reread(&self, bookmark: Bookmark) -> RangeDecoder<'_> {
        let mut decoder = RangeDecoder::new(self.data());
        decoder.rewind(bookmark);
        decoder
    }

    /// The length of the message, had its encoder finished after the values decoded so far.
    pub fn position(&self) -> usize {
        self.window + self.ending().length
    }

    /// Gives [`position`](Self::position), after checking that the message ends as an encoder ends it.
    ///
    /// Several last bytes can decode to the same values. With this check only one message does,
    /// so a checksum of the values also guards every bit of the message.
    pub fn finish(&self) -> Result<usize, Error> {
        let Ending { length, distance } = self.ending();
        match self.offset.checked_sub(distance) {
            Some(rest) if rest <= free_bits(length) => Ok(self.window + length),
            _ => Err(Error::Corrupt),
        }
    }

    fn ending(&self) -> Ending {
        Ending::of(self.low(), self.range)
    }

    /// The encoder's.
    fn low(&self) -> u64 {
        read_window(&self.data, self.window).wrapping_sub(self.offset)
    }

    /// Undoes `RangeEncoder::put`. `find` maps a slot to its symbol's `(value, start, size)`.
    #[inline]
    pub(crate) fn take<T>(
        &mut self,
        total: u64,
        find: impl FnOnce(Slot) -> (T, u64, u64),
    ) -> Result<T, Error> {
        if self.window > self.span.short_until {
            self.read_length()?;
        }
        let width = slot_width(self.range, total);
        let slot = Slot {
            offset: self.offset,
            width,
        };
        if slot.reaches(total) {
            return Err(Error::Corrupt);
        }
        let (value, start, size) = find(slot);
        debug_assert!((start..start + size).contains(&slot.index()));
        let (offset, range) = (self.offset - start * width, size * width);

        // Missing bytes were read as zeros. The symbol stands only if all ones would give it too.
        let present = self.data.len() - self.window;
        if present < WINDOW_BYTES && range - offset <= free_bits(present) {
            return Err(Error::Truncated);
        }

        let slide = range.leading_zeros() / 8;
        let next = read_window(&self.data, self.window + WINDOW_BYTES);
        self.offset = offset << (8 * slide) | (next >> 1) >> (63 - 8 * slide);
        self.range = range << (8 * slide);
        self.window += slide as usize;
        Ok(value)
    }

    /// Undoes `RangeEncoder::put_weighted`.
    #[inline]
    pub(crate) fn take_weighted(&mut self, weights: &[u32], total: u64) -> Result<usize, Error> {
        self.take(total, |slot| {
            let (mut index, mut start) = (0, 0);
            while slot.reaches(start + u64::from(weights[index])) {
                start += u64::from(weights[index]);
                index += 1;
            }
            (index, start, weights[index].into())
        })
    }
}

/// The symbol of a law whose values have one slot each.
fn slot_itself(slot: Slot) -> (u64, u64, u64) {
    (slot.index(), slot.index(), 1)
}

/// The eight bytes from `start` on, with zeros past the end of `data`.
#[inline]
fn read_window(data: &[u8], start: usize) -> u64 {
    let rest = data.get(start..).unwrap_or_default();
    u64::from_be_bytes(rest.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; WINDOW_BYTES];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    }))
}
