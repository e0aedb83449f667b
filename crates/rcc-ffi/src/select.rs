//! The selectors, for any distribution.

use libc::{c_int, c_void, size_t};
use rcc_codec::select::{ppr, Choice, Search};

use crate::boundary::{call, output, Result};
use crate::choices::SELECTORS;
use crate::{rcc_error, rcc_key, rcc_status};

/// Fills `out` with ln q(z)/p(z) for candidates `first` to `first + count - 1`, counted from 1, and
/// returns 0. Any other result stops the search with RCC_ERROR_CANCELLED. It runs on the caller's
/// thread, with batches in order and of at most 4096. It must not throw or longjmp.
pub type rcc_log_ratios = Option<
    unsafe extern "C" fn(context: *mut c_void, first: u64, out: *mut f64, count: size_t) -> c_int,
>;

/// What a search found.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct rcc_choice {
    /// The chosen candidate, from 1.
    pub index: u64,
    /// How many candidates the selector looked at.
    pub iterations: u64,
    /// Whether an exact selector stopped by its own rule, so that the sample follows the target.
    pub exact: bool,
    /// Whether the search ended because it ran out of candidates.
    pub hit_limit: bool,
}

/// Chooses, among at most `candidates` draws from the prior, one that follows the target.
///
/// `selector` is an RCC_SELECTOR_ value. `log_w_min` is a lower bound on ln p/q, which lets a search
/// stop early, or -INFINITY if none is known. Every search needs a key of its own.
///
/// If `candidates` is 0, RS and PFR run until `log_w_min` stops them, and MRC and ORC are refused.
#[no_mangle]
pub unsafe extern "C" fn rcc_select(
    key: rcc_key,
    selector: u32,
    candidates: u64,
    log_w_min: f64,
    log_ratios: rcc_log_ratios,
    context: *mut c_void,
    choice: *mut rcc_choice,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let (choice, log_ratios) = (output(choice, "choice")?, batches(log_ratios, context)?);
        let search = Search {
            selector: SELECTORS.get(selector, "selector")?,
            candidates,
            log_w_min: Some(log_w_min),
        };
        choice.write(search.run(key.into(), log_ratios)?.into());
        Ok(())
    })
}

/// Chooses by the Poisson private representation: exactly, and by secret draws that the operating
/// system keys, so no two calls need agree.
///
/// If the target is an epsilon-differentially private mechanism, and neither the prior nor the seed
/// depends on the data, the index is (2 alpha epsilon)-differentially private. `alpha` must exceed 1,
/// and 2 is usual. `log_w_min` must be finite. Batches may leave gaps, and far candidates cost no more
/// than near ones, so pass 0 for `candidates` if you can draw any. A search that needs an index past
/// `candidates` or 2^53 gives RCC_ERROR_LIMIT, and at once if it is likely to.
#[no_mangle]
pub unsafe extern "C" fn rcc_select_ppr(
    alpha: f64,
    candidates: u64,
    log_w_min: f64,
    log_ratios: rcc_log_ratios,
    context: *mut c_void,
    choice: *mut rcc_choice,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let (choice, log_ratios) = (output(choice, "choice")?, batches(log_ratios, context)?);
        choice.write(ppr::select(alpha, candidates, log_w_min, log_ratios)?.into());
        Ok(())
    })
}

/// The host's callback, as a selector takes it.
unsafe fn batches(
    log_ratios: rcc_log_ratios,
    context: *mut c_void,
) -> Result<impl FnMut(u64, &mut [f64]) -> Result<()>> {
    let log_ratios = log_ratios.ok_or_else(|| rcc_error::argument("log_ratios is NULL"))?;
    Ok(move |first, out: &mut [f64]| {
        // A value that the callback leaves out is then refused, and not taken from the last batch.
        out.fill(f64::NAN);
        match log_ratios(context, first, out.as_mut_ptr(), out.len()) {
            0 => Ok(()),
            result => Err(rcc_error::new(
                rcc_status::RCC_ERROR_CANCELLED,
                format!("log_ratios returned {result}"),
            )),
        }
    })
}

impl From<Choice> for rcc_choice {
    fn from(found: Choice) -> Self {
        Self {
            index: found.index,
            iterations: found.iterations,
            exact: found.exact,
            hit_limit: found.hit_limit,
        }
    }
}
