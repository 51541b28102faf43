//! Bits, and the uniform, normal, Bernoulli and integer distributions.

use super::Distribution;
use super::distribution::distribution;
use super::request::{Draw, Request};
use crate::{Dtype, Error, Integer, Result, Rng, Untyped};
use std::ops::{Range, RangeInclusive};

/// Raw bits. An integer narrower than 32 bits takes the top bits of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::exhaustive_structs, reason = "its name is its value")]
pub struct Bits;

/// Uniform in `[low, high)`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Uniform {
    /// The least value.
    pub low: f64,
    /// What every value is below.
    pub high: f64,
}

impl Uniform {
    /// In `[0, 1)`.
    pub const UNIT: Self = Self::new(0.0, 1.0);

    /// A draw refuses a range that is empty or not finite.
    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }
}

/// The normal distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Normal {
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub deviation: f64,
}

impl Normal {
    /// With mean 0 and deviation 1.
    pub const STANDARD: Self = Self::new(0.0, 1.0);

    /// A draw refuses a parameter that is not finite, or a negative deviation.
    pub const fn new(mean: f64, deviation: f64) -> Self {
        Self { mean, deviation }
    }
}

/// One, or true, at a probability, and else zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bernoulli {
    /// It is rounded down to a multiple of 2^-32.
    pub probability: f64,
}

impl Bernoulli {
    /// A draw refuses a probability outside `[0, 1]`.
    pub const fn new(probability: f64) -> Self {
        Self { probability }
    }
}

distribution!(Bits, Integer, |_| Draw::Request(Request::Bits));
distribution!(
    Uniform,
    Float,
    |it| Draw::Request(Request::Uniform(it.low.to_bits(), it.high.to_bits())),
    |rng| rng.next_uniform(it.low, it.high)
);
distribution!(
    Normal,
    Float,
    |it| Draw::Request(Request::Normal(it.mean.to_bits(), it.deviation.to_bits())),
    |rng| {
        let exact = move || Request::Normal(it.mean.to_bits(), it.deviation.to_bits());
        rng.next_scaled(Request::STANDARD_NORMAL, it.mean, it.deviation, exact)
    }
);
distribution!(
    Bernoulli,
    Real,
    |it| Draw::Request(Request::Bernoulli(it.probability.to_bits())),
    |rng| rng.next_bernoulli(it.probability)
);

/// C takes both bounds, included, as `i64`, and for `u64` elements reads their bits as unsigned.
#[inline]
fn bounds(low: i128, end: i128, has_end: bool, dtype: Dtype) -> Result<(i64, i64)> {
    let least = if dtype == Dtype::Uint64 { 0 } else { i64::MIN.into() };
    let high = end - i128::from(!has_end);
    if least <= low && low <= high && high <= least + i128::from(u64::MAX) {
        return Ok((low as i64, high as i64));
    }
    Err(refuse_range(low, end, has_end, dtype))
}

#[cold]
fn refuse_range(low: i128, end: i128, has_end: bool, dtype: Dtype) -> Error {
    let (dots, is_empty) = if has_end { ("..=", low > end) } else { ("..", low >= end) };
    let fault = if is_empty { "is empty".to_owned() } else { format!("is outside {dtype}") };
    Error::invalid(format!("the range {low}{dots}{end} {fault}"))
}

/// Integers from `low` to `high`, both included, for an [`Untyped`] tensor. A typed one takes a
/// range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Integers {
    /// The least value.
    pub low: i128,
    /// The greatest value.
    pub high: i128,
}

impl Integers {
    /// A draw refuses a range that is empty or outside the tensor's type.
    pub const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }
}

fn integers((low, high): (i64, i64)) -> Draw<'static> {
    Draw::Request(Request::Integers(low, high))
}

impl Distribution<Untyped> for Integers {
    fn draw(&self, dtype: Dtype) -> Result<Draw<'_>> {
        bounds(self.low, self.high, true, dtype).map(integers)
    }
}

macro_rules! range {
    ($range:ident, |$self:ident| $low:expr, $end:expr, $has_end:literal) => {
        impl<T: Integer> Distribution<T> for $range<T> {
            fn draw(&self, dtype: Dtype) -> Result<Draw<'_>> {
                let $self = self;
                bounds($low, $end, $has_end, dtype).map(integers)
            }

            #[inline]
            fn one(&self, rng: &mut Rng) -> Result<T> {
                let $self = self;
                let (low, high) = bounds($low, $end, $has_end, T::DTYPE)?;
                rng.next_integer(low, high)
            }
        }
    };
}

range!(Range, |range| range.start.into(), range.end.into(), false);
range!(RangeInclusive, |range| (*range.start()).into(), (*range.end()).into(), true);

macro_rules! float_ranges {
    ($($type:ty),*) => {$(
        /// The same as [`Uniform`].
        impl Distribution<$type> for Range<$type> {
            fn draw(&self, _: Dtype) -> Result<Draw<'_>> {
                let [low, high] = [self.start, self.end].map(|bound| f64::from(bound).to_bits());
                Ok(Draw::Request(Request::Uniform(low, high)))
            }

            #[inline]
            fn one(&self, rng: &mut Rng) -> Result<$type> {
                rng.next_uniform(self.start.into(), self.end.into())
            }
        }
    )*};
}

float_ranges!(f32, f64);
#[cfg(feature = "half")]
float_ranges!(half::f16, half::bf16);
