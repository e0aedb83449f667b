//! From symbols to bytes.

use super::{
    Ending, FULL_RANGE, MAX_TOTAL, NIBBLE_RANGE, NOWHERE, SHORT_SPAN, SPARE_BYTES, Spent,
    WINDOW_BYTES, copy_with_room, slot_width, told,
};

/// Writes the values that [`Model`](crate::Model)s give it.
#[derive(Clone, Debug)]
pub struct RangeEncoder {
    bytes: Vec<u8>,
    low: u64,
    range: u64,
    exhausted: bool,
    span: Span,
}

/// The open span, if there is one.
#[derive(Clone, Copy, Debug)]
struct Span {
    /// It is long once there are more bytes than this.
    short_until: usize,
    /// The window and the width of a slot where it tells its length.
    blank: Option<(usize, u64)>,
}

impl Span {
    const NONE: Self = Self {
        short_until: NOWHERE,
        blank: None,
    };
}

/// A place in a message, for [`RangeEncoder::rewind`].
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    length: usize,
    last_byte: Option<u8>,
    low: u64,
    range: u64,
    span: Span,
}

impl Default for RangeEncoder {
    fn default() -> Self {
        Self::new()
    }
}

impl RangeEncoder {
    /// Starts an empty message.
    pub fn new() -> Self {
        Self {
            bytes: Vec::new(),
            low: 0,
            range: FULL_RANGE,
            exhausted: false,
            span: Span::NONE,
        }
    }

    /// Starts a message whose first four bits are `nibble`, which is below 16.
    pub fn after_nibble(nibble: u8) -> Self {
        Self {
            low: u64::from(nibble) << 60,
            range: NIBBLE_RANGE,
            ..Self::new()
        }
    }

    /// The information in the values so far.
    pub fn spent(&self) -> Spent {
        Spent {
            bytes: self.bytes.len(),
            range: self.range,
        }
    }

    /// The bytes that [`Self::finish`] would give.
    pub fn length(&self) -> usize {
        self.bytes.len() + Ending::of(self.low, self.range).length
    }

    /// A copy, if there is memory for one.
    pub fn try_clone(&self) -> Option<Self> {
        Some(Self {
            bytes: copy_with_room(&self.bytes)?,
            ..*self
        })
    }

    /// Whether a value was dropped for want of memory. [`Self::rewind`] must then take it back.
    pub fn is_exhausted(&self) -> bool {
        self.exhausted
    }

    /// Ends the message, less than 9 bits above its information content.
    ///
    /// It decodes the same whatever bytes follow it.
    ///
    /// # Panics
    /// If the encoder [is exhausted](Self::is_exhausted).
    pub fn finish(mut self) -> Vec<u8> {
        assert!(!self.exhausted, "out of memory");
        self.end();
        self.bytes
    }

    /// Ends the values so far as [`Self::finish`] does, and starts again after them. Gives all bytes
    /// so far, which no later value changes. Without memory for them it does nothing.
    pub fn flush(&mut self) -> Option<&[u8]> {
        self.bytes.try_reserve(SPARE_BYTES).ok()?;
        self.end();
        Some(&self.bytes)
    }

    fn end(&mut self) {
        let ending = Ending::of(self.low, self.range);
        self.raise_low(ending.distance);
        self.bytes.extend(&self.low.to_be_bytes()[..ending.length]);
        (self.low, self.range) = (0, FULL_RANGE);
    }

    /// Starts a span. If it passes 4,096 bytes, it takes four more to tell its length.
    pub fn open_span(&mut self) {
        self.span.short_until = self.bytes.len() + SHORT_SPAN;
    }

    /// Ends the span. Marks from within it are void.
    pub fn close_span(&mut self) {
        let blank = std::mem::replace(&mut self.span, Span::NONE).blank;
        let (Some((window, width)), false) = (blank, self.exhausted) else {
            return;
        };
        // All slots are equally wide, so the choice of another only adds to the message's number.
        let length = self.bytes.len();
        let mut carry = u128::from(told(window, length) * width);
        self.bytes.extend(self.low.to_be_bytes());
        for byte in self.bytes[..window + WINDOW_BYTES].iter_mut().rev() {
            carry += u128::from(*byte);
            (*byte, carry) = (carry as u8, carry >> 8);
            if carry == 0 {
                break;
            }
        }
        self.low = u64::from_be_bytes(std::array::from_fn(|i| self.bytes[length + i]));
        self.bytes.truncate(length);
    }

    /// Writes a length of 0, for [`Self::close_span`] to raise.
    #[cold]
    fn leave_blank(&mut self) {
        self.span = Span {
            short_until: NOWHERE,
            blank: Some((self.bytes.len(), slot_width(self.range, MAX_TOTAL))),
        };
        self.put(0, 1, MAX_TOTAL);
    }

    /// The place after the values so far.
    pub fn mark(&self) -> Mark {
        Mark {
            length: self.bytes.len(),
            last_byte: self.bytes.last().copied(),
            low: self.low,
            range: self.range,
            span: self.span,
        }
    }

    /// Takes back every value since `mark`, which must be this encoder's and follow its last flush.
    /// Adaptive models keep what they have learnt.
    pub fn rewind(&mut self, mark: Mark) {
        self.bytes.truncate(mark.length);
        // The interval was narrower than the window, so at most one carry has left it since.
        let mut borrow = self.bytes.last().copied() != mark.last_byte;
        for byte in self.bytes.iter_mut().rev() {
            (*byte, borrow) = byte.overflowing_sub(borrow.into());
            if !borrow {
                break;
            }
        }
        (self.low, self.range, self.exhausted) = (mark.low, mark.range, false);
        self.span = mark.span;
    }

    /// Narrows the interval to slots `start .. start + size` of `total`.
    #[inline(always)]
    pub(crate) fn put(&mut self, start: u64, size: u64, total: u64) {
        debug_assert!(size > 0 && start + size <= total);
        if self.bytes.len() > self.span.short_until {
            self.leave_blank();
        }
        if self.bytes.try_reserve(SPARE_BYTES).is_err() {
            self.exhausted = true;
            return;
        }
        let width = slot_width(self.range, total);
        self.raise_low(start * width);
        self.range = size * width;

        // Writing the whole window and taking some back is faster than a loop over its bytes.
        let slide = self.range.leading_zeros() / 8;
        let length = self.bytes.len() + slide as usize;
        self.bytes.extend_from_slice(&self.low.to_be_bytes());
        self.bytes.truncate(length);
        self.low <<= 8 * slide;
        self.range <<= 8 * slide;
    }

    /// Codes `index` with a probability in proportion to its weight. `total` is the weights' sum.
    #[inline]
    pub(crate) fn put_weighted(&mut self, index: usize, weights: &[u32], total: u64) {
        let start = weights[..index].iter().copied().map(u64::from).sum();
        self.put(start, weights[index].into(), total);
    }

    #[inline]
    fn raise_low(&mut self, amount: u64) {
        let mut carry;
        (self.low, carry) = self.low.overflowing_add(amount);
        // A carry is too common to branch on, but one that goes past the last byte is rare.
        for byte in self.bytes.iter_mut().rev() {
            (*byte, carry) = byte.overflowing_add(carry.into());
            if !carry {
                break;
            }
        }
    }
}
