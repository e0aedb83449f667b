//! The element types of NumPy and PyTorch, and their values as `f64`.

/// A real number type. Integers carry their size: 1, 2, 4 or 8 bytes.
#[derive(Clone, Copy)]
pub enum Dtype {
    Signed(usize),
    Unsigned(usize),
    F64,
    F32,
    Bf16,
    F16,
    /// The upper byte of a float16.
    E5M2,
    /// Has no infinities; NaN is all ones.
    E4M3,
    /// Has no infinities and an exponent bias one larger; NaN stands where -0 would.
    E5M2Fnuz,
    /// Differs from [`Self::E4M3`] likewise.
    E4M3Fnuz,
    /// An exponent alone; NaN is all ones.
    E8M0,
}

impl Dtype {
    pub fn size(self) -> usize {
        match self {
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::F64 => 8,
            Self::F32 => 4,
            Self::Bf16 | Self::F16 => 2,
            Self::E5M2 | Self::E4M3 | Self::E5M2Fnuz | Self::E4M3Fnuz | Self::E8M0 => 1,
        }
    }

    /// The gap between 1 and the next number, where that is wider than in an `f64`. Otherwise 0.
    pub fn rounding(self) -> f64 {
        match self {
            Self::Signed(_) | Self::Unsigned(_) | Self::F64 | Self::E8M0 => 0.0,
            Self::F32 => power_of_two(-23),
            Self::F16 => power_of_two(-10),
            Self::Bf16 => power_of_two(-7),
            Self::E4M3 | Self::E4M3Fnuz => power_of_two(-3),
            Self::E5M2 | Self::E5M2Fnuz => power_of_two(-2),
        }
    }

    /// Appends the values of little-endian elements.
    pub fn convert(self, bytes: &[u8], values: &mut Vec<f64>) {
        values.extend(bytes.chunks_exact(self.size()).map(|element| {
            self.value(
                element
                    .iter()
                    .rfold(0, |bits, &byte| bits << 8 | u64::from(byte)),
            )
        }));
    }

    fn value(self, bits: u64) -> f64 {
        match self {
            Self::Unsigned(_) => bits as f64,
            Self::Signed(size) => ((bits as i64) << (64 - 8 * size) >> (64 - 8 * size)) as f64,
            Self::F64 => f64::from_bits(bits),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::Bf16 => Self::F32.value(bits << 16),
            Self::F16 => match bits & 0x7fff {
                0..0x7c00 => finite(bits, 5, 10, 15),
                0x7c00 => finite(bits, 5, 10, 15) * f64::INFINITY,
                _ => f64::NAN,
            },
            Self::E5M2 => Self::F16.value(bits << 8),
            Self::E4M3 if bits & 0x7f != 0x7f => finite(bits, 4, 3, 7),
            Self::E5M2Fnuz if bits != 0x80 => finite(bits, 5, 2, 16),
            Self::E4M3Fnuz if bits != 0x80 => finite(bits, 4, 3, 8),
            Self::E8M0 if bits != 0xff => power_of_two(bits as i64 - 127),
            Self::E4M3 | Self::E5M2Fnuz | Self::E4M3Fnuz | Self::E8M0 => f64::NAN,
        }
    }
}

/// The value of a sign bit, an exponent and a fraction, with subnormals as in IEEE 754.
fn finite(bits: u64, exponent_bits: u32, fraction_bits: u32, bias: i64) -> f64 {
    let exponent = (bits >> fraction_bits) % (1 << exponent_bits);
    let significand = bits % (1 << fraction_bits) + (exponent.min(1) << fraction_bits);
    let unit = power_of_two(exponent.max(1) as i64 - bias - i64::from(fraction_bits));
    let negative = bits >> (exponent_bits + fraction_bits) == 1;
    significand as f64 * if negative { -unit } else { unit }
}

fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
