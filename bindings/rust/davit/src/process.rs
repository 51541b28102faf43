//! What concerns the whole process.

use crate::error::signed;
use crate::{BackendInfo, Code, Device, Memory, Result, api, sys};

/// The loaded library's version, as "major.minor.patch". It fails if the library cannot be loaded.
pub fn version() -> Result<String> {
    Ok(api()?.version_text())
}

/// Describes each back end, with the reason for any that is unavailable.
pub fn backends() -> Result<Vec<BackendInfo>> {
    let api = api()?;
    (0..)
        .map(|index| api.backend_get_info(index))
        .take_while(|info| !info.as_ref().is_err_and(|error| error.code() == Code::OutOfRange))
        .collect()
}

/// Waits for all work in every context that Davit has open.
pub fn synchronize() -> Result<()> {
    api()?.synchronize(0)
}

/// Waits for all work, hands every context's unused memory back to the system, and lets go of the
/// primary contexts that nothing in Davit refers to.
pub fn trim() -> Result<()> {
    api()?.memory_trim(0, sys::DAVIT_TRIM_CONTEXTS)
}

/// How many threads, the caller's included, may work on one call.
pub fn threads() -> Result<usize> {
    Ok(api()?.threads_get()? as usize)
}

/// Sets that number, or with `None` restores the default. Results never depend on it.
pub fn set_threads(count: Option<usize>) -> Result<()> {
    api()?.threads_set(signed("count", count.unwrap_or(0))?)
}

/// Tells which device and kind of memory an address belongs to. The address is not read.
pub fn locate<T>(address: *const T) -> Result<(Device, Memory)> {
    let (device, memory) = api()?.memory_locate(address.cast())?;
    Ok((Device(device), memory))
}
