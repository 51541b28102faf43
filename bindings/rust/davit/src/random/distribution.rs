use super::request::Draw;
use crate::{Dtype, Element, Result, Rng};

/// What can be drawn as elements of type `T`.
///
/// | Distribution | Elements |
/// |---|---|
/// | [`Uniform`], [`Normal`], [`Exponential`], [`LogNormal`], [`TruncatedNormal`], [`Gamma`], [`Beta`], [`ChiSquared`], [`StudentT`], [`Cauchy`], [`Laplace`], [`Gumbel`], [`Weibull`], [`Logistic`], [`Dirichlet`], [`Sobol`] | Floats |
/// | `low..high`, `low..=high` | Integers, exactly unbiased |
/// | `low..high` of floats | Floats, as [`Uniform`] |
/// | [`Bits`], [`Poisson`], [`Binomial`], [`Geometric`], [`Permutation`], [`Categorical`] | Integers |
/// | [`Bernoulli`] | Bools, integers and floats |
/// | [`Named`] | Those of the distribution that it names |
///
/// Any other pair does not compile, or for an [`Untyped`](crate::Untyped) tensor gives an error:
///
/// ```compile_fail,E0277
/// # use davit::{Current, Rng, random::Normal};
/// let count: i32 = Rng::new(Current, 1)?.sample(Normal::STANDARD)?;
/// # Ok::<(), davit::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not one of Davit's distributions of `{T}`",
    note = "for a distribution of `rand` or `rand_distr`, write `rng.as_rand().sample(...)`"
)]
pub trait Distribution<T> {
    #[doc(hidden)]
    fn draw(&self, dtype: Dtype) -> Result<Draw<'_>>;

    /// The value that a tensor of one element would get.
    #[doc(hidden)]
    #[inline]
    fn one(&self, rng: &mut Rng) -> Result<T>
    where
        T: Element,
    {
        match self.draw(T::DTYPE)? {
            Draw::Request(request) => rng.next(request),
            Draw::Named(named) => rng.next_by_name(named),
        }
    }
}

#[cfg(doc)]
use super::*;

impl<T, D: Distribution<T> + ?Sized> Distribution<T> for &D {
    #[inline]
    fn draw(&self, dtype: Dtype) -> Result<Draw<'_>> {
        (**self).draw(dtype)
    }

    #[inline]
    fn one(&self, rng: &mut Rng) -> Result<T>
    where
        T: Element,
    {
        (**self).one(rng)
    }
}

/// Implements the trait for a kind of element and for untyped tensors. The last part, if there is
/// one, is a quicker way to one value.
macro_rules! distribution {
    ($type:ty, $elements:ident, |$this:tt| $draw:expr $(, |$rng:ident| $one:expr)?) => {
        impl<T: $crate::$elements> $crate::random::Distribution<T> for $type {
            #[inline]
            fn draw(&self, _: $crate::Dtype) -> $crate::Result<Draw<'_>> {
                let $this = self;
                Ok($draw)
            }

            $(
                #[inline]
                fn one(&self, $rng: &mut $crate::Rng) -> $crate::Result<T> {
                    let $this = self;
                    $one
                }
            )?
        }

        impl $crate::random::Distribution<$crate::Untyped> for $type {
            fn draw(&self, _: $crate::Dtype) -> $crate::Result<Draw<'_>> {
                let $this = self;
                Ok($draw)
            }
        }
    };
}

pub(super) use distribution;
