//! Values drawn ahead, for scalar draws.
//!
//! A value depends only on its position, so each kind of draw keeps its own run of values, and
//! drawing ahead moves nothing.

use super::RngState;
use super::distribution::Request;
use crate::element::normalize;
use crate::tensor::Foreign;
use crate::{Dtype, Element, Handle, Result, api, sys};
use std::ptr;

const MOST_RUNS: usize = 8;
// A run grows as its kind is drawn again, so parameters that are used once cost little.
const FIRST_LEN: usize = 4;
const GREATEST_LEN: usize = 1024;

/// The words of the stream that an element takes.
#[inline]
pub(super) const fn words_of<T>() -> u64 {
    if size_of::<T>() == 8 { 2 } else { 1 }
}

/// Fills `count` elements from a generator's own position, and advances it.
pub(super) fn draw_on_host<T: Element>(
    rng: sys::davit_rng,
    request: Request,
    room: &mut [u64],
    count: usize,
) -> Result<()> {
    assert!(count * size_of::<T>() <= size_of_val(room) && align_of::<T>() <= align_of::<u64>());
    let first = room.as_mut_ptr().cast::<T>();
    // SAFETY: there is room, and a draw on the CPU is done when it returns.
    unsafe {
        let tensor = Handle::new(Foreign::on_host(first, &[count]).handle(None, ptr::null_mut())?);
        request.draw(rng, tensor.raw(), None, 0)?;
        normalize(first, count);
    }
    Ok(())
}

struct Run {
    request: Request,
    dtype: sys::davit_dtype,
    /// The first element's index in the stream: its position over its words.
    first: u64,
    len: usize,
    room: Vec<u64>,
}

/// Runs of one seed and sequence, the one most lately refilled first.
#[derive(Default)]
pub(super) struct Buffer {
    runs: Vec<Run>,
}

impl Buffer {
    pub fn clear(&mut self) {
        self.runs.clear();
    }

    #[inline(always)]
    fn holds(run: &Run, request: Request, dtype: Dtype) -> bool {
        run.dtype == dtype.to_raw() && run.request == request
    }

    /// Element `index` of a draw, if it has been drawn.
    #[inline(always)]
    pub fn get<T: Element>(&self, request: Request, index: u64) -> Option<T> {
        let run = self.runs.iter().find(|run| Self::holds(run, request, T::DTYPE))?;
        let offset = index.wrapping_sub(run.first) as usize;
        // SAFETY: the run holds `len` valid elements of this dtype.
        (offset < run.len)
            .then(|| unsafe { run.room.as_ptr().cast::<T>().add(offset).read_unaligned() })
    }

    /// The raw bits of element `index` of type `T`, if they have been drawn.
    #[inline(always)]
    pub fn bits_of<T>(&self, index: u64) -> Option<u64> {
        match words_of::<T>() {
            1 => self.get::<u32>(Request::Bits, index).map(u64::from),
            _ => self.get(Request::Bits, index),
        }
    }

    /// Draws a run from `state`. It leaves `rng` at any position.
    #[cold]
    pub fn refill<T: Element>(
        &mut self,
        rng: sys::davit_rng,
        state: RngState,
        request: Request,
    ) -> Result<()> {
        let known = self.runs.iter().position(|run| Self::holds(run, request, T::DTYPE));
        let wanted = known.map_or(FIRST_LEN, |known| (self.runs[known].len * 4).min(GREATEST_LEN));
        let oldest = (self.runs.len() == MOST_RUNS).then_some(MOST_RUNS - 1);
        let mut room = known.or(oldest).map_or_else(Vec::new, |at| self.runs.remove(at).room);

        let first = state.position.div_ceil(words_of::<T>());
        // At the very end one is still asked for, so that the library says what is wrong.
        let left = (u64::MAX / words_of::<T>()).saturating_sub(first).max(1);
        let len = wanted.min(left as usize);
        room.resize((len * size_of::<T>()).div_ceil(8), 0);
        api()?.rng_set_state(rng, &state)?;
        draw_on_host::<T>(rng, request, &mut room, len)?;
        self.runs.insert(0, Run { request, dtype: T::DTYPE.to_raw(), first, len, room });
        Ok(())
    }
}
