//! The functions, linked when the program is built.

use crate::{LoadError, version};
use std::sync::OnceLock;

macro_rules! functions {
    ($($declarations:tt)*) => {
        unsafe extern "C" { $($declarations)* }
    };
}

/// Checks that the library that the system loaded with the program is recent enough.
pub fn load() -> Result<(), LoadError> {
    static VERDICT: OnceLock<Result<(), LoadError>> = OnceLock::new();
    let judge = || {
        // SAFETY: every release has this function, and it takes nothing.
        version::check(unsafe { crate::davit_version_number() }).map_err(|fault| {
            LoadError(format!(
                "cannot use the libdavit that the system loaded: {fault}. Install Davit {}, or put \
                 its folder first on the library path.",
                version::needed()
            ))
        })
    };
    VERDICT.get_or_init(judge).clone()
}
