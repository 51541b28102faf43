//! Other crates, one to a file.

#[cfg(feature = "arrow")]
mod arrow;
#[cfg(feature = "cudarc")]
pub(crate) mod cudarc;
#[cfg(feature = "ndarray")]
pub(crate) mod ndarray;
#[cfg(feature = "rand")]
mod rand;
#[cfg(feature = "rand_core")]
mod rand_core;
