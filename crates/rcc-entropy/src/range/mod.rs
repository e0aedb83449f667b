//! The range coder.
//!
//! A message is a binary fraction, and each symbol narrows the interval that holds it. `low` and
//! `range` give that interval in a window of eight bytes, which slides right a byte at a time to
//! keep `range >= 2^56`. A symbol takes `size` of `total <= 2^32` equal slots, so rounding a slot
//! down costs less than 2^-23 bit.
//!
//! A *span* is a run of symbols that a decoder can only use whole. One that proves long tells, in
//! its midst, how much further it goes. A decoder that is fed a few bytes at a time then knows how
//! many to wait for, and need not read the span again for each.

mod decoder;
mod encoder;

pub(crate) use decoder::Slot;
pub use decoder::{Bookmark, RangeDecoder};
pub use encoder::{Mark, RangeEncoder};

/// The most slots that an interval may be cut into.
pub(crate) const MAX_TOTAL: u64 = 1 << 32;

const FULL_RANGE: u64 = u64::MAX;
const NIBBLE_RANGE: u64 = 1 << 60;
const WINDOW_BYTES: usize = 8;

/// The most bytes by which a span slides the window before it tells its length.
const SHORT_SPAN: usize = 4096;
/// A place that no window reaches.
const NOWHERE: usize = usize::MAX;

/// What a long span tells, if the window slid from `start` to `end` since then.
fn told(start: usize, end: usize) -> u64 {
    ((end - start) as u64).min(MAX_TOTAL - 1)
}

/// The room that an encoder keeps after its bytes: for a window, an ending, and a caller's check.
const SPARE_BYTES: usize = 32;

fn copy_with_room(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(bytes.len() + SPARE_BYTES).ok()?;
    copy.extend_from_slice(bytes);
    Some(copy)
}

/// The width of one of `total` slots.
#[inline]
fn slot_width(range: u64, total: u64) -> u64 {
    debug_assert!((1..=MAX_TOTAL).contains(&total));
    if total.is_power_of_two() {
        range >> total.trailing_zeros()
    } else {
        range / total
    }
}

/// The shortest bytes that keep a message inside an interval whatever follows them.
struct Ending {
    length: usize,
    /// From `low` up to the window that holds those bytes and then zeros.
    distance: u64,
}

impl Ending {
    fn of(low: u64, range: u64) -> Self {
        let with_length = |length| Self {
            length,
            distance: low.wrapping_neg() & free_bits(length),
        };
        if range == FULL_RANGE {
            return with_length(0);
        }
        let short = with_length(1);
        if short.distance + free_bits(1) < range {
            short
        } else {
            // Two bytes leave 2^48 values free, and 2^49 <= range.
            with_length(2)
        }
    }
}

/// The bits of the window that come after its first `length` bytes.
fn free_bits(length: usize) -> u64 {
    u64::MAX >> (8 * length)
}

/// An amount of information, on which an encoder and its decoder agree exactly.
#[derive(Clone, Copy, Debug)]
pub struct Spent {
    bytes: usize,
    range: u64,
}

impl Spent {
    /// The least whole number of bits that exceeds the information since `earlier`.
    pub fn bits_since(self, earlier: Self) -> u64 {
        let whole = |spent: Self| 8 * spent.bytes as u64 + u64::from(spent.range.leading_zeros());
        let fraction = |spent: Self| spent.range << spent.range.leading_zeros();
        whole(self) - whole(earlier) + u64::from(fraction(self) <= fraction(earlier))
    }
}
