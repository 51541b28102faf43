//! Davit's distributions as `rand`'s, which any generator can draw from.
//!
//! `rand` gives a distribution only bits. So each value takes 128 of them as the seed and sequence
//! of a new generator, and is that one's first draw.

use crate::random::{
    Bernoulli, Beta, Binomial, Categorical, Cauchy, ChiSquared, Dirichlet, Exponential, Gamma,
    Geometric, Gumbel, Laplace, LogNormal, Logistic, Named, Normal, Permutation, Poisson, Sobol,
    StudentT, TruncatedNormal, Uniform, Weibull,
};
use crate::{Device, Element, Float, Integer, Place, Real, Result, Rng};
use rand::distr::Distribution;

fn seeded_by<R: rand::Rng + ?Sized, V>(
    source: &mut R,
    home: impl Place,
    draw: impl FnOnce(&mut Rng) -> Result<V>,
) -> Result<V> {
    draw(&mut Rng::with_sequence(home, source.next_u64(), source.next_u64())?)
}

fn on_cpu<R: rand::Rng + ?Sized, V>(source: &mut R, draw: impl FnOnce(&mut Rng) -> Result<V>) -> V {
    or_panic(Device::cpu().and_then(|cpu| seeded_by(source, cpu, draw)))
}

fn or_panic<V>(result: Result<V>) -> V {
    result.unwrap_or_else(|error| panic!("cannot draw: {error}"))
}

macro_rules! scalars {
    ($elements:ident: $($type:ty),*) => {$(
        /// Each value costs a call, and is not the one that [`Rng::sample`] would give.
        ///
        /// # Panics
        ///
        /// Where [`Rng::sample`] gives an error.
        impl<T: $elements> Distribution<T> for $type {
            fn sample<R: rand::Rng + ?Sized>(&self, source: &mut R) -> T {
                on_cpu(source, |rng| rng.sample(self))
            }
        }
    )*};
}

scalars!(Float: Uniform, Normal, Exponential, LogNormal, TruncatedNormal, Gamma, Beta, ChiSquared);
scalars!(Float: StudentT, Cauchy, Laplace, Gumbel, Weibull, Logistic);
scalars!(Integer: Poisson, Binomial, Geometric, Categorical<'_>);
scalars!(Real: Bernoulli);
scalars!(Element: Named<'_>);

/// A whole order.
///
/// # Panics
///
/// Where [`Rng::permutation`] gives an error.
impl<T: Integer> Distribution<Vec<T>> for Permutation {
    fn sample<R: rand::Rng + ?Sized>(&self, source: &mut R) -> Vec<T> {
        on_cpu(source, |rng| rng.tensor(self, [self.n as usize])?.to_vec())
    }
}

/// One row for each row of `alpha`, in row-major order.
///
/// # Panics
///
/// Where [`Rng::tensor`] gives an error.
impl<T: Float> Distribution<Vec<T>> for Dirichlet<'_> {
    fn sample<R: rand::Rng + ?Sized>(&self, source: &mut R) -> Vec<T> {
        or_panic(seeded_by(source, self.alpha, |rng| {
            rng.tensor(self, self.alpha.shape())?.to_vec()
        }))
    }
}

/// `POINTS` points of `DIMENSIONS` coordinates, with one scrambling.
///
/// # Panics
///
/// Where [`Rng::tensor`] gives an error.
impl<T: Float, const POINTS: usize, const DIMENSIONS: usize> Distribution<[[T; DIMENSIONS]; POINTS]>
    for Sobol
{
    fn sample<R: rand::Rng + ?Sized>(&self, source: &mut R) -> [[T; DIMENSIONS]; POINTS] {
        let all = on_cpu(source, |rng| rng.tensor::<T>(self, [POINTS, DIMENSIONS])?.to_vec());
        std::array::from_fn(|point| std::array::from_fn(|axis| all[point * DIMENSIONS + axis]))
    }
}
