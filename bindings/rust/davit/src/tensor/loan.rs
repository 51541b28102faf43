//! A tensor's address, lent to other code.

use crate::stream::handle_of;
use crate::{Exclusive, Handle, Result, Shared, Stream, TensorRef, api, sys};
use std::marker::PhantomData;

/// The address of a tensor, for your own work on the tensor's stream.
///
/// That stream has been made to wait for Davit's work on the tensor. When the loan ends, all that
/// the stream then holds counts as work on the tensor, so Davit's later work follows it.
#[derive(Debug)]
#[must_use = "the loan ends when it is dropped"]
pub struct Loan<'a, T, Access = Shared> {
    borrow: Handle,
    first: *mut T,
    // Ending the borrow touches the stream.
    _stream: Option<Stream>,
    tensor: PhantomData<(&'a (), Access)>,
}

impl<T, Access> Loan<'_, T, Access> {
    /// `flags` agree with `Access`, which the caller has for the loan's lifetime.
    pub(crate) fn open(tensor: &TensorRef<T>, flags: u32, stream: Option<&Stream>) -> Result<Self> {
        let (first, borrow) = api()?.tensor_borrow(tensor.handle(), flags, handle_of(stream))?;
        Ok(Self::from_borrow(borrow, first.cast(), stream))
    }

    pub(crate) fn from_borrow(
        borrow: sys::davit_borrow,
        first: *mut T,
        stream: Option<&Stream>,
    ) -> Self {
        Self { borrow: Handle::new(borrow), first, _stream: stream.cloned(), tensor: PhantomData }
    }

    /// The first element, or null if there is none.
    pub fn as_ptr(&self) -> *const T {
        self.first
    }

    /// Ends the loan, as dropping it does, but tells of a failure.
    pub fn end(mut self) -> Result<()> {
        api()?.borrow_end(self.borrow.take())
    }
}

impl<T> Loan<'_, T, Exclusive> {
    /// The first element, or null if there is none.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.first
    }
}

impl<T, Access> Drop for Loan<'_, T, Access> {
    fn drop(&mut self) {
        if self.borrow.raw() != 0 {
            let _ = api().and_then(|api| api.borrow_end(self.borrow.take()));
        }
    }
}

impl<T> TensorRef<T> {
    /// Lends its address for reading on its stream.
    pub fn lend(&self) -> Result<Loan<'_, T>> {
        Loan::open(self, 0, self.stream())
    }

    /// Lends its address for reading and writing on its stream.
    pub fn lend_mut(&mut self) -> Result<Loan<'_, T, Exclusive>> {
        Loan::open(self, sys::DAVIT_BORROW_WRITE, self.stream())
    }
}
