//! The format's two CRCs. Their tables would be a tenth of a WebAssembly module, and do not compress,
//! so they are made at first use.

use std::sync::LazyLock;

use crc::{Crc, Digest, Table};

pub(crate) fn crc16() -> Digest<'static, u16, Table<16>> {
    static CRC: LazyLock<Crc<u16, Table<16>>> =
        LazyLock::new(|| Crc::<u16, Table<16>>::new(&crc::CRC_16_IBM_3740));
    CRC.digest()
}

#[cfg(target_family = "wasm")]
pub(crate) fn crc32() -> Digest<'static, u32, Table<16>> {
    static CRC: LazyLock<Crc<u32, Table<16>>> =
        LazyLock::new(|| Crc::<u32, Table<16>>::new(&crc::CRC_32_ISO_HDLC));
    CRC.digest()
}

/// The same, by the processor's own instructions.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn crc32() -> crc32fast::Hasher {
    crc32fast::Hasher::new()
}
