//! Errors and panics, as Java exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use jni::errors::{Error as JniError, JniError::NoMemory, LogErrorAndDefault};
use jni::objects::JThrowable;
use jni::strings::JNIStr;
use jni::{Env, EnvUnowned, jni_sig, jni_str};
use rcc_codec::{Error, ErrorKind, Fault, memory::OutOfMemory};

pub const ARGUMENT: &JNIStr = jni_str!("rcc/ArgumentException");
pub const CANCELLED: &JNIStr = jni_str!("rcc/CancelledException");
pub const INTERNAL: &JNIStr = jni_str!("rcc/InternalException");
pub const LIMIT: &JNIStr = jni_str!("rcc/LimitException");

pub type Result<T> = std::result::Result<T, Failure>;

/// An exception to throw.
pub struct Failure {
    class: &'static JNIStr,
    text: String,
    fault: Option<Fault>,
    item: Option<usize>,
}

impl Failure {
    pub fn new(class: &'static JNIStr, text: impl ToString) -> Self {
        Self {
            class,
            text: text.to_string(),
            fault: None,
            item: None,
        }
    }

    fn throw(self, env: &mut Env) -> jni::errors::Result<()> {
        let (class, text) = (env.find_class(self.class)?, env.new_string(self.text)?);
        let thrown = env.new_object(class, jni_sig!((JString)), &[(&text).into()])?;
        if let Some(fault) = self.fault {
            let array = env.new_string(fault.array)?;
            let symbol = fault.symbol.map_or(-1, |symbol| symbol as i32);
            let place = [(&array).into(), (fault.index as i32).into(), symbol.into()];
            let signature = jni_sig!((JString, int, int));
            env.call_method(&thrown, jni_str!("at"), signature, &place)?;
        }
        if let Some(item) = self.item {
            env.set_field(
                &thrown,
                jni_str!("item"),
                jni_sig!(int),
                (item as i32).into(),
            )?;
        }
        env.throw(env.cast_local::<JThrowable>(thrown)?)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let class = match error.kind() {
            ErrorKind::Argument => ARGUMENT,
            ErrorKind::Limit => LIMIT,
            ErrorKind::Corrupt | ErrorKind::Unchecked => jni_str!("rcc/MessageException"),
            ErrorKind::Ended => jni_str!("rcc/EndedException"),
            ErrorKind::Version => jni_str!("rcc/VersionException"),
            ErrorKind::Steps => jni_str!("rcc/StepsException"),
            ErrorKind::Cancelled => CANCELLED,
            _ => INTERNAL,
        };
        Self {
            fault: error.fault(),
            item: error.item(),
            ..Self::new(class, error)
        }
    }
}

impl From<OutOfMemory> for Failure {
    fn from(error: OutOfMemory) -> Self {
        Self::new(LIMIT, error)
    }
}

impl From<JniError> for Failure {
    fn from(error: JniError) -> Self {
        let null = jni_str!("java/lang/NullPointerException");
        let full = jni_str!("java/lang/OutOfMemoryError");
        match error {
            // `jni` has caught Java's own error.
            JniError::JniCall(NoMemory) => Self::new(full, "Java heap space"),
            JniError::NullPtr(_) => Self::new(null, "an argument is null"),
            _ => Self::new(INTERNAL, error),
        }
    }
}

/// Runs the body of a native method. If it fails or panics, Java gets an exception.
pub fn call<'a, T: Default>(
    mut env: EnvUnowned<'a>,
    body: impl FnOnce(&mut Env<'a>) -> Result<T>,
) -> T {
    let outcome = env.with_env(|env| {
        let result = catch_unwind(AssertUnwindSafe(|| body(env))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref().copied());
            Err(Failure::new(INTERNAL, text.unwrap_or("rcc panicked")))
        });
        result.or_else(|failure| {
            // An exception from a callback is the cause, so it stands.
            if !env.exception_check() {
                failure.throw(env)?;
            }
            Ok::<_, JniError>(T::default())
        })
    });
    outcome.resolve::<LogErrorAndDefault>()
}
