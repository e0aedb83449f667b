//! Gives the shared library the name that programs will ask the loader for.

fn main() {
    let major = env!("CARGO_PKG_VERSION_MAJOR");
    let target = |key| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    // Cargo would pass `rustc-link-arg-cdylib` on to the libraries that depend on this one.
    if target("VENDOR") == "apple" {
        println!("cargo::rustc-link-arg=-Wl,-install_name,@rpath/librcc.{major}.dylib");
    } else if target("FAMILY") == "unix" {
        println!("cargo::rustc-link-arg=-Wl,-soname,librcc.so.{major}");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
