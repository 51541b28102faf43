//! Rust closures as C callbacks.

use crate::{Result, sys};
use std::ffi::c_void;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `work` where a panic may not unwind. The panic hook has already reported one.
pub(crate) fn contain_panic(work: impl FnOnce()) {
    // Dropping the payload could panic in turn.
    let _ = catch_unwind(AssertUnwindSafe(work)).map_err(mem::forget);
}

/// Hands `action` to a C function that calls it once if it succeeds, and else never.
pub(crate) fn register<F: FnOnce() + Send + 'static, R>(
    action: F,
    call: impl FnOnce(sys::davit_callback, *mut c_void) -> Result<R>,
) -> Result<R> {
    unsafe extern "C" fn run<F: FnOnce()>(user: *mut c_void) {
        // SAFETY: `user` is the box made below, and this runs once.
        contain_panic(unsafe { Box::from_raw(user.cast::<F>()) });
    }
    let user = Box::into_raw(Box::new(action));
    // SAFETY: after a failure the library has not kept the box.
    call(Some(run::<F>), user.cast()).inspect_err(|_| drop(unsafe { Box::from_raw(user) }))
}
