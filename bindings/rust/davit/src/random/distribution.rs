use crate::checked::Shard;
use crate::{Dtype, Error, Float, Integer, Real, Result, Untyped, api, sys};
use std::ops::{Range, RangeInclusive};

/// What can be drawn as elements of type `T`.
///
/// | Distribution | Elements |
/// |---|---|
/// | [`Uniform`], [`Normal`] | Floats |
/// | `low..high`, `low..=high` | Integers, exactly unbiased |
/// | [`Bits`] | Integers |
/// | [`Bernoulli`] | Bools, integers and floats |
///
/// Any other pair does not compile, or for an [`Untyped`] tensor gives an error:
///
/// ```compile_fail,E0277
/// # use davit::{Current, Rng, random::Normal};
/// let count: i32 = Rng::new(Current, 1)?.sample(Normal::STANDARD)?;
/// # Ok::<(), davit::Error>(())
/// ```
pub trait Distribution<T> {
    #[doc(hidden)]
    fn request(&self, dtype: Dtype) -> Result<Request>;

    /// Gives the value from an element's raw bits, where they alone decide it.
    #[doc(hidden)]
    fn shortcut(&self) -> Option<Shortcut<T>> {
        None
    }
}

pub(super) type Shortcut<T> = fn(low: i64, high: i64, bits: u64) -> Option<T>;

/// A call to make. Parameters are kept as bits, so that equal requests give equal values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request {
    Bits,
    Uniform(u64, u64),
    Normal(u64, u64),
    Integers(i64, i64),
    Bernoulli(u64),
}

impl Request {
    pub(super) fn draw(
        self,
        rng: sys::davit_rng,
        tensor: sys::davit_tensor,
        shard: Option<&Shard<'_>>,
        stream: sys::davit_stream,
    ) -> Result<()> {
        let (api, real) = (api()?, f64::from_bits);
        match self {
            Self::Bits => api.rng_bits(rng, tensor, shard, stream),
            Self::Uniform(a, b) => api.rng_uniform(rng, tensor, real(a), real(b), shard, stream),
            Self::Normal(a, b) => api.rng_normal(rng, tensor, real(a), real(b), shard, stream),
            Self::Integers(low, high) => api.rng_integers(rng, tensor, low, high, shard, stream),
            Self::Bernoulli(p) => api.rng_bernoulli(rng, tensor, real(p), shard, stream),
        }
    }
}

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

macro_rules! distribution {
    ($type:ty, $elements:ident, |$self:tt| $request:expr) => {
        impl<T: $elements> Distribution<T> for $type {
            #[inline]
            fn request(&self, dtype: Dtype) -> Result<Request> {
                Distribution::<Untyped>::request(self, dtype)
            }
        }

        impl Distribution<Untyped> for $type {
            #[inline]
            fn request(&self, _: Dtype) -> Result<Request> {
                let $self = self;
                Ok($request)
            }
        }
    };
}

distribution!(Bits, Integer, |_| Request::Bits);
distribution!(Uniform, Float, |u| Request::Uniform(u.low.to_bits(), u.high.to_bits()));
distribution!(Normal, Float, |n| Request::Normal(n.mean.to_bits(), n.deviation.to_bits()));
distribution!(Bernoulli, Real, |b| Request::Bernoulli(b.probability.to_bits()));

/// C takes both bounds as `i64`, and for `u64` elements reads their bits as unsigned.
#[inline]
fn integers(low: i128, high: i128, dtype: Dtype) -> Result<Request> {
    let least = if dtype == Dtype::Uint64 { 0 } else { i64::MIN.into() };
    if least <= low && low <= high && high <= least + i128::from(u64::MAX) {
        return Ok(Request::Integers(low as i64, high as i64));
    }
    Err(refuse_range(low, high, dtype))
}

#[cold]
fn refuse_range(low: i128, high: i128, dtype: Dtype) -> Error {
    let fault = if low > high { "is empty".to_owned() } else { format!("is outside {dtype}") };
    Error::invalid(format!("the range {low}..={high} {fault}"))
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

impl Distribution<Untyped> for Integers {
    fn request(&self, dtype: Dtype) -> Result<Request> {
        integers(self.low, self.high, dtype)
    }
}

/// The first try of the library's method, which is accepted unless the product's low half is small.
/// So a shuffle, whose range changes with every draw, still needs no call for each.
#[inline]
fn first_try<T: Integer>(low: i64, high: i64, bits: u64) -> Option<T> {
    let width = if size_of::<T>() == 8 { 64 } else { 32 };
    let count = u128::from(high.wrapping_sub(low) as u64) + 1;
    let product = u128::from(bits) * count;
    let rest = product & ((1 << width) - 1);
    let is_accepted = rest >= count || rest >= (1 << width) % count;
    is_accepted.then(|| T::wrapping_from((low as u64).wrapping_add((product >> width) as u64)))
}

macro_rules! range {
    ($range:ident, |$self:ident| $low:expr, $high:expr) => {
        impl<T: Integer> Distribution<T> for $range<T> {
            #[inline]
            fn shortcut(&self) -> Option<Shortcut<T>> {
                Some(first_try)
            }

            #[inline]
            fn request(&self, dtype: Dtype) -> Result<Request> {
                let $self = self;
                integers($low, $high, dtype)
            }
        }
    };
}

range!(Range, |range| range.start.into(), range.end.into() - 1);
range!(RangeInclusive, |range| (*range.start()).into(), (*range.end()).into());
