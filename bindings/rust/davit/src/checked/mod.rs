//! Every function of the C API, generated from its headers: errors are results, outputs are return
//! values, and pointers with lengths are slices. Handles stay plain numbers that the caller
//! releases.
//!
//! Use this for whatever the rest of the crate does not offer. Each type there gives its handle
//! through `handle()`.
//!
//! ```
//! use davit::checked::Api;
//!
//! // SAFETY: no tensor is touched.
//! let api = unsafe { Api::load() }?;
//! let cpu = api.device_find("cpu")?;
//! assert_eq!(api.device_get_info(cpu)?.backend, "cpu");
//! # Ok::<(), davit::Error>(())
//! ```
//!
//! The structs may gain fields, so each is built from its default:
//!
//! ```
//! let shard = davit::checked::Shard::default().with_shape(&[8, 3]).with_origin(&[4, 0]);
//! ```
//!
//! ```compile_fail,E0639
//! let shard = davit::checked::Shard { shape: &[8, 3], origin: &[4, 0] };
//! ```

mod generated_functions;
mod generated_types;
pub(crate) mod support;

pub use generated_types::*;

use crate::{Result, sys};

/// The loaded library. Its methods are the C functions, less the prefix `davit_`.
#[derive(Clone, Copy, Debug)]
pub struct Api(());

impl Api {
    /// Loads the library, if that has not been done.
    ///
    /// # Safety
    ///
    /// The library refuses any bad handle, but a number cannot say who else is using a tensor. So
    /// the caller keeps the rules that [`Tensor`](crate::Tensor) enforces:
    ///
    /// - Elements are not read before they are set.
    /// - While elements are written, nothing else reads or writes them or holds a slice of them.
    /// - A handle that an object of this crate owns is not released or ended, and is used only as
    ///   the reference to that object would allow.
    #[inline]
    pub unsafe fn load() -> Result<Self> {
        sys::load()?;
        Ok(Self(()))
    }
}

/// The library, for the rest of this crate.
#[inline]
pub(crate) fn api() -> Result<Api> {
    // SAFETY: a tensor has one owner, whose elements are set, and is written only through `&mut`.
    unsafe { Api::load() }
}
