//! The native methods of the Java package in `bindings/java`.
//!
//! Java declares each one in the class that uses it, and the types there must match those here. A
//! `long` that is any 64 bits arrives as `u64`. Arrays are copied in and out, never pinned, so a long
//! call cannot hold up the garbage collector, and no thread can change a value once it is validated.

/// Defines static native methods of a class, whose names are in camel case there. A body reaches
/// Java through `$env`, and its errors and panics become exceptions. Java's objects live for `'a`.
macro_rules! natives {
    ($class:tt, $env:ident: $(fn $name:ident($($arg:ident: $type:ty),* $(,)?) $(-> $out:ty)? $body:block)*) => {$(
        #[jni::jni_mangle($class)]
        #[allow(unused_variables, clippy::needless_lifetimes, reason = "a body may not need Java")]
        pub fn $name<'a>(env: jni::EnvUnowned<'a>, _: jni::sys::jclass, $($arg: $type),*) $(-> $out)? {
            $crate::failure::call(env, |$env| Ok($body))
        }
    )*};
}

mod batch;
mod coder;
mod convert;
mod dysc;
mod failure;
mod handle;
mod rcc;
mod step;
