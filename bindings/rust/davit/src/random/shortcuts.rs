//! Scalar draws whose parameters may change every time, with no call for each.
//!
//! Each does the last step of `docs/random.md` on a value that does not depend on the parameters.
//! It accepts only a result that shows the parameters to be allowed and that needs no clamping, so
//! every edge and every refusal is still the library's.

use super::Rng;
use super::buffer::words_of;
use super::request::Request;
use crate::{Dtype, Element, Integer, Result};
use std::mem;

/// Names a value's type as `T`, which has been found to have the same dtype.
#[inline(always)]
fn same<A: Element, T: Element>(value: A) -> T {
    assert!(A::DTYPE == T::DTYPE);
    // SAFETY: an element has its dtype's size, and only `bool` has invalid values.
    unsafe { mem::transmute_copy(&value) }
}

macro_rules! steps {
    ($module:ident, $real:ty, $bits:ty) => {
        mod $module {
            /// Without the instruction, `mul_add` is a call. Standard forms are spared it.
            #[inline(always)]
            fn fma(x: $real, factor: $real, term: $real) -> $real {
                if factor == 1.0 { x + term } else { x.mul_add(factor, term) }
            }

            #[inline(always)]
            pub fn scaled(standard: $real, location: f64, scale: f64) -> Option<$real> {
                let x = fma(standard, scale as $real, location as $real);
                (x.is_finite() && scale >= 0.0).then_some(x)
            }

            #[inline(always)]
            pub fn uniform(bits: $bits, low: f64, high: f64) -> Option<$real> {
                const DIGITS: u32 = <$real>::MANTISSA_DIGITS;
                let unit = (bits >> (<$bits>::BITS - DIGITS)) as $real / (1_u64 << DIGITS) as $real;
                let (low, high) = (low as $real, high as $real);
                let x = fma(unit, high - low, low);
                (low < x && x < high).then_some(x)
            }
        }
    };
}

steps!(single, f32, u32);
steps!(double, f64, u64);

/// The values from `low` to `high`, as Lemire's method takes them.
#[derive(Clone, Copy)]
struct Span {
    low: i64,
    high: i64,
}

impl Span {
    #[inline(always)]
    fn last(self) -> u64 {
        self.high.wrapping_sub(self.low) as u64
    }

    /// Whether more than one try in 32 may be rejected.
    #[inline(always)]
    fn is_wide<T>(self) -> bool {
        self.last() >> (32 * words_of::<T>() - 5) != 0
    }

    #[inline(always)]
    fn attempt<T: Integer>(self, bits: u64) -> Option<T> {
        let (count, is_long) = (self.last().wrapping_add(1), words_of::<T>() == 2);
        let (offset, is_accepted) = if is_long && count == 0 {
            (bits, true)
        } else if is_long {
            let product = u128::from(bits) * u128::from(count);
            let rest = product as u64;
            ((product >> 64) as u64, rest >= count || rest >= count.wrapping_neg() % count)
        } else {
            let (product, short) = (bits * count, count as u32);
            let rest = product as u32;
            (product >> 32, rest >= short || rest >= short.wrapping_neg() % short)
        };
        is_accepted.then(|| T::wrapping_from((self.low as u64).wrapping_add(offset)))
    }
}

impl Rng {
    /// For a draw that ends in `fma(standard, scale, location)`.
    #[inline(always)]
    pub(super) fn next_scaled<T: Element>(
        &mut self,
        standard: Request,
        location: f64,
        scale: f64,
        exact: impl FnOnce() -> Request,
    ) -> Result<T> {
        let from_single = move |x| single::scaled(x, location, scale).map(same);
        let from_double = move |x| double::scaled(x, location, scale).map(same);
        match T::DTYPE {
            Dtype::Float32 => self.next_from(standard, from_single, exact),
            Dtype::Float64 => self.next_from(standard, from_double, exact),
            _ => self.next(exact()),
        }
    }

    #[inline(always)]
    pub(super) fn next_uniform<T: Element>(&mut self, low: f64, high: f64) -> Result<T> {
        let exact = move || Request::Uniform(low.to_bits(), high.to_bits());
        let from_single = move |bits| single::uniform(bits, low, high).map(same);
        let from_double = move |bits| double::uniform(bits, low, high).map(same);
        match T::DTYPE {
            Dtype::Float32 => self.next_from(Request::Bits, from_single, exact),
            Dtype::Float64 => self.next_from(Request::Bits, from_double, exact),
            _ => self.next(exact()),
        }
    }

    #[inline(always)]
    pub(super) fn next_bernoulli<T: Element>(&mut self, probability: f64) -> Result<T> {
        let exact = move || Request::Bernoulli(probability.to_bits());
        let from_top = move |word: u32| {
            // Below the threshold's floor, said with no conversion to an integer.
            let is_one = f64::from(word) + 1.0 <= probability * 4_294_967_296.0;
            zero_or_one(is_one).filter(|_| (0.0..=1.0).contains(&probability))
        };
        match words_of::<T>() {
            1 => self.next_from(Request::Bits, from_top, exact),
            _ => self.next_from(Request::Bits, move |w: u64| from_top((w >> 32) as u32), exact),
        }
    }

    /// The bounds are in order, and fit the type.
    #[inline(always)]
    pub(super) fn next_integer<T: Integer>(&mut self, low: i64, high: i64) -> Result<T> {
        let span = Span { low, high };
        let is_in_run = span.is_wide::<T>() && self.buffer.retries.repeated == Some((low, high));
        if is_in_run {
            return self.next(Request::Integers(low, high));
        }
        let bits = match words_of::<T>() {
            1 => self.peek::<u32>(Request::Bits).map(u64::from),
            _ => self.peek(Request::Bits),
        };
        let Some(value) = bits.and_then(|bits| span.attempt(bits)) else {
            return self.next_integer_slowly(span);
        };
        self.advance::<T>(1);
        Ok(value)
    }

    #[inline(never)]
    fn next_integer_slowly<T: Integer>(&mut self, span: Span) -> Result<T> {
        if self.is_shared {
            return self.next(Request::Integers(span.low, span.high));
        }
        let bits = match words_of::<T>() {
            1 => self.draw_ahead::<u32>(Request::Bits, 1)?[0].into(),
            _ => self.draw_ahead(Request::Bits, 1)?[0],
        };
        let (state, mut retry) = (self.state()?, 0);
        let mut value = span.attempt(bits);
        if value.is_none() {
            self.buffer.retries.note((span.low, span.high));
        }
        loop {
            if let Some(value) = value {
                self.advance::<T>(1);
                return Ok(value);
            }
            retry += 1;
            value = span.attempt(self.buffer.retries.bits(state, words_of::<T>(), retry));
        }
    }
}

#[inline(always)]
fn zero_or_one<T: Element>(is_one: bool) -> Option<T> {
    match T::DTYPE {
        Dtype::Bool => Some(same(is_one)),
        Dtype::Int8 => Some(same(i8::from(is_one))),
        Dtype::Int16 => Some(same(i16::from(is_one))),
        Dtype::Int32 => Some(same(i32::from(is_one))),
        Dtype::Int64 => Some(same(i64::from(is_one))),
        Dtype::Uint8 => Some(same(u8::from(is_one))),
        Dtype::Uint16 => Some(same(u16::from(is_one))),
        Dtype::Uint32 => Some(same(u32::from(is_one))),
        Dtype::Uint64 => Some(same(u64::from(is_one))),
        Dtype::Float32 => Some(same(f32::from(is_one))),
        Dtype::Float64 => Some(same(f64::from(is_one))),
        _ => None,
    }
}
