//! Rust's leg of the test that passes one tensor through three languages.

use davit::Tensor;
use davit::exchange::Dlpack;
use davit::sys::DLManagedTensorVersioned;
use std::ffi::c_void;
use std::ptr;

fn relay(arrived: Dlpack, address: &mut *mut c_void) -> davit::Result<Dlpack> {
    let mut tensor = Tensor::from_dlpack(arrived, None)?.into_typed::<i32>()?;
    *address = ptr::with_exposed_provenance_mut(tensor.address());
    let changed: Vec<_> = tensor.to_vec()?.into_iter().map(|x| x * 10 + 2).collect();
    tensor.copy_from_slice(&changed)?;
    Ok(tensor.into_dlpack()?)
}

/// Takes a tensor of `i32`, notes its address, sets each element `x` to `x * 10 + 2` in place, and
/// gives it back. After a failure it has printed the error and deleted the tensor, and gives null.
///
/// # Safety
///
/// `managed` is as [`Dlpack::from_raw`] needs, and `address` may be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rust_relay(
    managed: *mut DLManagedTensorVersioned,
    address: *mut *mut c_void,
) -> *mut DLManagedTensorVersioned {
    // SAFETY: the caller's promise.
    let (Some(arrived), address) = (unsafe { (Dlpack::from_raw(managed), &mut *address) }) else {
        eprintln!("rust_relay: the tensor is null");
        return ptr::null_mut();
    };
    relay(arrived, address)
        .map(Dlpack::into_raw)
        .unwrap_or_else(|error| {
            eprintln!("rust_relay: {error}");
            ptr::null_mut()
        })
}
