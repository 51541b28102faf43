//! Which releases of the library these declarations suit.

use crate::{DAVIT_VERSION_MAJOR, DAVIT_VERSION_MINOR};

/// The oldest suitable release.
pub(crate) fn needed() -> String {
    format!("{DAVIT_VERSION_MAJOR}.{DAVIT_VERSION_MINOR}")
}

/// Says what is wrong with a library that has this `davit_version_number`.
pub(crate) fn check(number: i32) -> Result<(), String> {
    let number = number.unsigned_abs();
    let (major, minor, patch) = (number / 1_000_000, number / 1000 % 1000, number % 1000);
    let fault = if (major, minor) < (DAVIT_VERSION_MAJOR, DAVIT_VERSION_MINOR) {
        "too old"
    } else if major != DAVIT_VERSION_MAJOR {
        "of a later major version"
    } else {
        return Ok(());
    };
    Err(format!("it is Davit {major}.{minor}.{patch}, which is {fault}"))
}
