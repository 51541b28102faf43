//! Values drawn ahead, for scalar draws.
//!
//! A value depends only on its position, so each kind of draw keeps its own run of values, and
//! drawing ahead moves nothing.

use super::RngState;
use super::request::Request;
use super::retries::Retries;
use crate::element::normalize;
use crate::tensor::Foreign;
use crate::{Dtype, Element, Handle, Result, api, sys};
use std::{mem, ptr, slice};

const MOST_OTHER_RUNS: usize = 8;
// A run grows as its kind is drawn again. Parameters that are used once cost one element, for which
// the library has a quick path.
const FIRST_LEN: usize = 1;
const GREATEST_LEN: usize = 1024;

/// The words of the stream that an element takes.
#[inline]
pub(super) const fn words_of<T>() -> u64 {
    if size_of::<T>() == 8 { 2 } else { 1 }
}

struct Run {
    request: Request,
    dtype: sys::davit_dtype,
    /// The first element's index in the stream: its position over its words.
    first: u64,
    len: usize,
    room: Vec<u64>,
}

impl Default for Run {
    fn default() -> Self {
        Self { request: Request::Bits, dtype: 0, first: 0, len: 0, room: Vec::new() }
    }
}

impl Run {
    #[inline(always)]
    fn holds<T: Element>(&self, request: Request) -> bool {
        self.dtype == T::DTYPE.to_raw() && self.request == request
    }

    /// Draws `len` elements from a generator's own position, and advances it.
    fn draw<T: Element>(
        &mut self,
        rng: sys::davit_rng,
        request: Request,
        len: usize,
    ) -> Result<()> {
        assert!(align_of::<T>() <= align_of::<u64>());
        self.len = 0;
        self.room.resize((len * size_of::<T>()).div_ceil(8), 0);
        let first = self.room.as_mut_ptr().cast::<T>();
        // SAFETY: there is room, and a draw on the CPU is done when it returns.
        unsafe {
            let tensor =
                Handle::new(Foreign::on_host(first, &[len]).handle(None, ptr::null_mut())?);
            request.run(rng, tensor.raw(), None, 0)?;
            normalize(first, len);
        }
        (self.request, self.dtype, self.len) = (request, T::DTYPE.to_raw(), len);
        Ok(())
    }

    /// # Safety
    ///
    /// It is empty, or was drawn with the dtype of `T`, and `T` is aligned to at most 8 bytes.
    #[inline(always)]
    unsafe fn values<T>(&self) -> &[T] {
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts(self.room.as_ptr().cast(), self.len) }
    }
}

/// Runs of one seed and sequence.
#[derive(Default)]
pub(super) struct Buffer {
    /// Those that many distributions start from, which are found with no search.
    common: [Run; 6],
    /// The one most lately refilled is first.
    others: Vec<Run>,
    pub retries: Retries,
}

#[inline(always)]
fn common_slot<T: Element>(request: Request) -> Option<usize> {
    match (request, T::DTYPE) {
        (Request::Bits, Dtype::Uint32) => Some(0),
        (Request::Bits, Dtype::Uint64) => Some(1),
        (Request::STANDARD_NORMAL, Dtype::Float32) => Some(2),
        (Request::STANDARD_NORMAL, Dtype::Float64) => Some(3),
        (Request::UNIT, Dtype::Float32) => Some(4),
        (Request::UNIT, Dtype::Float64) => Some(5),
        _ => None,
    }
}

impl Buffer {
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// The elements of a draw that have been drawn, from `index` on. If there are any, the first is
    /// element `index`.
    #[inline(always)]
    pub fn from<T: Element>(&self, request: Request, index: u64) -> Option<&[T]> {
        assert!(align_of::<T>() <= align_of::<u64>());
        let run = match common_slot::<T>(request) {
            Some(slot) => &self.common[slot],
            None => self.others.iter().find(|run| run.holds::<T>(request))?,
        };
        let offset = index.wrapping_sub(run.first);
        // SAFETY: each common slot has one dtype, and another run's has been compared.
        (offset < run.len as u64).then(|| &unsafe { run.values() }[offset as usize..])
    }

    /// Takes a run out to be refilled: that of the request, else the oldest if there are enough.
    fn take_run<T: Element>(&mut self, request: Request) -> Run {
        if let Some(slot) = common_slot::<T>(request) {
            return mem::take(&mut self.common[slot]);
        }
        let known = self.others.iter().position(|run| run.holds::<T>(request));
        let oldest = (self.others.len() == MOST_OTHER_RUNS).then_some(MOST_OTHER_RUNS - 1);
        known.or(oldest).map_or_else(Run::default, |at| self.others.remove(at))
    }

    /// Draws a run from `state`, of `wanted` elements or more if the stream has them. It leaves
    /// `rng` at any position.
    pub fn refill<T: Element>(
        &mut self,
        rng: sys::davit_rng,
        state: RngState,
        request: Request,
        wanted: usize,
    ) -> Result<()> {
        let mut run = self.take_run::<T>(request);
        let grown = if run.holds::<T>(request) { (run.len * 4).min(GREATEST_LEN) } else { 0 };
        run.first = state.position.div_ceil(words_of::<T>());
        // At the very end one is still asked for, so that the library says what is wrong.
        let left = (u64::MAX / words_of::<T>()).saturating_sub(run.first).max(1);
        let len = (grown.max(wanted).max(FIRST_LEN) as u64).min(left) as usize;
        api()?.rng_set_state(rng, &state)?;
        // A later count that does not fit its type is no fault of the first one's.
        run.draw::<T>(rng, request, len).or_else(|_| run.draw::<T>(rng, request, 1))?;
        match common_slot::<T>(request) {
            Some(slot) => self.common[slot] = run,
            None => self.others.insert(0, run),
        }
        Ok(())
    }
}

/// Draws elements from a generator's own position, with none ahead, and advances it.
pub(super) fn draw_exactly<T: Element, R>(
    rng: sys::davit_rng,
    request: Request,
    len: usize,
    read: impl FnOnce(&[T]) -> R,
) -> Result<R> {
    let mut run = Run::default();
    run.draw::<T>(rng, request, len)?;
    // SAFETY: it has just been drawn as `T`.
    Ok(read(unsafe { run.values() }))
}
