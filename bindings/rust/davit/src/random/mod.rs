//! Random numbers. A value depends only on a seed, a sequence and a position, so it has the same
//! bits on every device, in every language, and however the draws are split into calls.
//!
//! ```
//! use davit::random::{Bernoulli, Normal, Uniform};
//! use davit::{Current, Rng, Tensor};
//!
//! let mut rng = Rng::new(Current, 42)?;
//! let mut twin = rng.clone();
//!
//! let x: Tensor<f64> = rng.tensor(Normal::new(0.0, 2.0), [3])?;
//! for value in x.to_vec()? {
//!     assert_eq!(value, twin.sample(Normal::new(0.0, 2.0))?);
//! }
//!
//! let die: u8 = rng.sample(1..=6)?;
//! let mask: Tensor<bool> = rng.tensor(Bernoulli::new(0.1), [64, 64])?;
//! # Ok::<(), davit::Error>(())
//! ```

mod basic;
mod buffer;
mod distribution;
mod draws;
mod generator;
mod ranges;
mod request;
mod retries;
mod samplers;
mod scalars;
mod shortcuts;
mod structured;

pub use crate::checked::RngState;
pub use basic::{Bernoulli, Bits, Integers, Normal, Uniform};
pub use distribution::Distribution;
pub use generator::Rng;
pub use samplers::{
    Beta, Binomial, Cauchy, ChiSquared, Exponential, Gamma, Geometric, Gumbel, Laplace, LogNormal,
    Logistic, Poisson, StudentT, TruncatedNormal, Weibull,
};
pub use structured::{Categorical, Dirichlet, Named, Permutation, Sobol};
