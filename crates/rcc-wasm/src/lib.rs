//! The WebAssembly modules of `bindings/js`, which is their only caller. Elsewhere the crate is empty.
//!
//! The feature `encoder` or `decoder` picks the module. Numbers and handles are parameters, and all
//! else passes through `host`.

#![cfg(any(target_family = "wasm", clippy))]
#![allow(unsafe_code, reason = "this crate is the boundary to JavaScript")]

#[cfg(not(feature = "encoder"))]
mod decoder;
#[cfg(not(feature = "decoder"))]
mod encoder;
mod host;
mod step;

use host::give;

#[unsafe(no_mangle)]
extern "C" fn start() {
    std::panic::set_hook(Box::new(|panic| {
        give(panic.to_string().as_bytes());
        host::panicked();
    }));
}

#[unsafe(no_mangle)]
extern "C" fn derive_seed(seed: u64, part: u64) -> bool {
    give(&[rcc_codec::derive_seed(seed, part)]);
    true
}
