//! Scalar draws whose parameters may change every time, with no call for each.
//!
//! Each does the last step of `docs/random.md` on a value that does not depend on the parameters.
//! It accepts only a result that shows the parameters to be allowed and that needs no clamping, so
//! every edge and every refusal is still the library's.

use super::Rng;
use super::buffer::words_of;
use super::request::Request;
use crate::{Dtype, Element, Result};
use std::mem;

/// Names a value's type as `T`, which has been found to have the same dtype.
#[inline(always)]
fn same<A: Element, T: Element>(value: A) -> T {
    assert!(A::DTYPE == T::DTYPE);
    // SAFETY: an element has its dtype's size, and only `bool` has invalid values.
    unsafe { mem::transmute_copy(&value) }
}

macro_rules! steps {
    ($module:ident, $real:ty, $instruction:literal) => {
        mod $module {
            /// On x86-64 `mul_add` is a call, unless the whole program is built for a newer CPU.
            #[inline(always)]
            fn fma(x: $real, factor: $real, term: $real) -> $real {
                #[cfg(all(target_arch = "x86_64", not(target_feature = "fma")))]
                if is_x86_feature_detected!("fma") {
                    let mut sum = term;
                    // SAFETY: the CPU has the instruction, which changes only that register.
                    unsafe {
                        std::arch::asm!(
                            concat!($instruction, " {}, {}, {}"),
                            inout(xmm_reg) sum,
                            in(xmm_reg) x,
                            in(xmm_reg) factor,
                            options(nomem, nostack),
                        );
                    }
                    return sum;
                }
                x.mul_add(factor, term)
            }

            #[inline(always)]
            pub fn scaled(standard: $real, location: f64, scale: f64) -> Option<$real> {
                let x = fma(standard, scale as $real, location as $real);
                (x.is_finite() && scale >= 0.0).then_some(x)
            }

            #[inline(always)]
            pub fn uniform(unit: $real, low: f64, high: f64) -> Option<$real> {
                if (low, high) == (0.0, 1.0) {
                    return Some(unit);
                }
                let (low, high) = (low as $real, high as $real);
                let x = fma(unit, high - low, low);
                (low < x && x < high).then_some(x)
            }
        }
    };
}

steps!(single, f32, "vfmadd231ss");
steps!(double, f64, "vfmadd231sd");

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
        let from_single = move |unit| single::uniform(unit, low, high).map(same);
        let from_double = move |unit| double::uniform(unit, low, high).map(same);
        match T::DTYPE {
            Dtype::Float32 => self.next_from(Request::UNIT, from_single, exact),
            Dtype::Float64 => self.next_from(Request::UNIT, from_double, exact),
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
