//! Draws that take tensors, or whose elements depend on each other.

use super::Distribution;
use super::distribution::distribution;
use super::request::Draw;
use crate::formula::{Operand, Operands};
use crate::{Dtype, Result, TensorRef};

/// Any of the library's distributions by its name in formulas, with numbers or tensors as
/// parameters. Those that have a default may be left out.
///
/// A tensor broadcasts to the draw, and must be in its context. Where one of its elements is not
/// allowed the result is NaN, or for integers the draw fails.
///
/// ```
/// # use davit::{Current, Rng, Tensor, random::Named};
/// let rates = Tensor::from_slice(Current, [2], &[0.0, 1000.0])?;
/// let mut rng = Rng::new(Current, 1)?;
/// let counts: Tensor<i32> = rng.tensor(Named::new("poisson").arg("rate", &rates), [50, 2])?;
/// assert_eq!(counts.min(0).gt(0).eval()?.to_vec()?, [false, true]);
/// # Ok::<(), davit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Named<'a> {
    pub(super) name: &'a str,
    pub(super) parameters: Operands<'a>,
}

impl<'a> Named<'a> {
    /// A draw refuses a name that the library does not know.
    pub fn new(name: &'a str) -> Self {
        Self { name, parameters: Operands::default() }
    }

    /// Gives a parameter a number or a tensor.
    #[must_use]
    pub fn arg(mut self, name: &str, value: impl Into<Operand<'a>>) -> Self {
        self.parameters.push(name, value.into());
        self
    }
}

impl<T> Distribution<T> for Named<'_> {
    fn draw(&self, _: Dtype) -> Result<Draw<'_>> {
        Ok(Draw::Named(self.clone()))
    }
}

/// The first values of one random order of 0 to `n - 1`. So a tensor of fewer than `n` elements is
/// a choice without replacement, and a shard of the order costs only its own length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Permutation {
    /// How many values are ordered, below 2^63.
    pub n: u64,
}

impl Permutation {
    /// A draw refuses a tensor of more than `n` elements, or of a type that cannot hold `n - 1`.
    pub const fn new(n: u64) -> Self {
        Self { n }
    }
}

distribution!(Permutation, Integer, |it| Draw::Named(Named::new("permutation").arg("n", it.n)));

/// Indices along the last axis of a tensor, in proportion to its weights. Its other axes broadcast
/// to the draw, so each element may have a row of its own. It must be in the draw's context.
#[derive(Clone, Debug)]
pub struct Categorical<'a>(Named<'a>);

impl<'a> Categorical<'a> {
    /// Weights need not add up to 1, and one of 0 is never drawn. A draw refuses one that is
    /// negative or not finite, and a row of zeros.
    pub fn new<W>(weights: &'a TensorRef<W>) -> Self {
        Self(Named::new("categorical").arg("weights", weights))
    }

    /// With the weights `exp(logits)`. A logit of minus infinity is never drawn.
    pub fn from_logits<W>(logits: &'a TensorRef<W>) -> Self {
        Self(Named::new("categorical_logits").arg("logits", logits))
    }
}

distribution!(Categorical<'_>, Integer, |it| Draw::Named(it.0.clone()));

/// Rows that add up to 1, along the draw's last axis.
#[derive(Clone, Copy, Debug)]
pub struct Dirichlet<'a> {
    pub(crate) alpha: &'a TensorRef<crate::Untyped>,
}

impl<'a> Dirichlet<'a> {
    /// `alpha` broadcasts to the draw, has the same last axis, and is in the same context. A draw
    /// refuses an element that is negative or not finite, and a row of zeros.
    pub fn new<A>(alpha: &'a TensorRef<A>) -> Self {
        Self { alpha: alpha.untyped() }
    }
}

distribution!(Dirichlet<'_>, Float, |it| Draw::Named(
    Named::new("dirichlet").arg("alpha", it.alpha)
));

/// Sobol points in the unit cube, for an `f32` or `f64` tensor of shape `[points, dimensions]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sobol {
    /// The index in the sequence of the first point.
    pub start: u64,
    /// Whether each draw scrambles the sequence anew.
    pub is_scrambled: bool,
}

impl Sobol {
    /// Repeated draws are independent replicates, and no coordinate is 0 or 1.
    pub const SCRAMBLED: Self = Self { start: 0, is_scrambled: true };
    /// The sequence itself, whose first point is the origin.
    pub const PLAIN: Self = Self { start: 0, is_scrambled: false };

    /// Sets [`start`](Self::start). Draws from one state of a generator share their scrambling.
    #[must_use]
    pub const fn with_start(self, start: u64) -> Self {
        Self { start, ..self }
    }
}

distribution!(Sobol, Float, |it| Draw::Named(
    Named::new("sobol").arg("start", it.start).arg("scramble", u8::from(it.is_scrambled))
));
