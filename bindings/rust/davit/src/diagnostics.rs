//! The log, and a report of what is still held.

pub use crate::checked::{LogLevel, ReportCounts};

use crate::callback::contain_panic;
use crate::checked::support::owned_text;
use crate::{Result, api, sys};
use std::ffi::{c_char, c_void};
use std::sync::{Arc, Mutex, PoisonError};
use std::{mem, ptr};

type Logger = Arc<dyn Fn(LogLevel, &str) + Send + Sync>;

// Kept here and not in C's `user`, since other threads may still reach a logger that was replaced.
static LOGGER: Mutex<Option<Logger>> = Mutex::new(None);

unsafe extern "C" fn forward(_: *mut c_void, level: sys::davit_log_level, message: *const c_char) {
    let logger = LOGGER.lock().unwrap_or_else(PoisonError::into_inner).clone();
    if let Some(logger) = logger {
        // SAFETY: the message is valid during this call.
        let message = unsafe { owned_text(message) };
        contain_panic(move || logger(LogLevel::from_raw(level), &message));
    }
}

fn replace_logger(logger: Option<Logger>) -> Option<Logger> {
    mem::replace(&mut LOGGER.lock().unwrap_or_else(PoisonError::into_inner), logger)
}

/// Sends messages up to `level` to a closure, which may call Davit. There is no log at first.
pub fn set_log(
    level: LogLevel,
    logger: impl Fn(LogLevel, &str) + Send + Sync + 'static,
) -> Result<()> {
    // SAFETY: `forward` lives as long as the program and ignores `user`.
    unsafe { api()?.log_set(Some(forward), ptr::null_mut(), level) }?;
    replace_logger(Some(Arc::new(logger)));
    Ok(())
}

/// Turns the log off.
pub fn clear_log() -> Result<()> {
    // SAFETY: no address is passed.
    unsafe { api()?.log_set(None, ptr::null_mut(), LogLevel::Warning) }?;
    replace_logger(None);
    Ok(())
}

/// Counts the handles, pushes and exports that are still held, in the whole process.
pub fn counts() -> Result<ReportCounts> {
    api()?.report_get_counts()
}

/// Describes each live handle and each unbalanced push, one to a line.
pub fn report() -> Result<String> {
    api()?.report_get_text()
}
