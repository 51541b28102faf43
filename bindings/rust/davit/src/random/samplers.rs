//! The distributions that the library draws element by element from up to four numbers.
//!
//! Each is one row below. A test holds the rows to the library's own list.

use super::distribution::distribution;
use super::request::{Draw, Request};

macro_rules! samplers {
    ($(
        $(#[$doc:meta])*
        $type:ident = $name:literal of $elements:ident {
            $($(#[$field_doc:meta])* $field:ident: $number:ty),*
        }
        $(=> |$it:ident| $standard:expr, $location:expr, $scale:expr $(, if $applies:expr)?)?;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Sampler {
            $($type),*
        }

        impl Sampler {
            pub(super) fn name_and_count(self) -> (&'static str, usize) {
                match self {
                    $(Self::$type => ($name, [$(stringify!($field)),*].len())),*
                }
            }
        }

        $(
            $(#[$doc])*
            #[doc = concat!("\n\nIn formulas and other languages it is `", $name, "`.")]
            #[derive(Clone, Copy, Debug, PartialEq)]
            #[non_exhaustive]
            pub struct $type {
                $($(#[$field_doc])* pub $field: $number),*
            }

            impl $type {
                /// A draw refuses a parameter that is not allowed, by its name in formulas.
                pub const fn new($($field: $number),*) -> Self {
                    Self { $($field),* }
                }

                #[inline]
                fn request(self) -> Request {
                    let given = [$((self.$field as f64).to_bits()),*];
                    let parameters = std::array::from_fn(|i| given.get(i).copied().unwrap_or(0));
                    Request::Sampler(Sampler::$type, parameters)
                }
            }

            samplers!(@draws $type $elements $(|$it| $standard, $location, $scale $(, $applies)?)?);
        )*
    };
    (@draws $type:ident $elements:ident) => {
        distribution!($type, $elements, |it| Draw::Request(it.request()));
    };
    (
        @draws $type:ident $elements:ident
        |$it:ident| $standard:expr, $location:expr, $scale:expr $(, $applies:expr)?
    ) => {
        distribution!($type, $elements, |$it| Draw::Request($it.request()), |rng| {
            $(
                let applies: bool = $applies;
                if !applies {
                    return rng.next($it.request());
                }
            )?
            rng.next_scaled($standard.request(), $location, $scale, move || $it.request())
        });
    };
}

// After `=>` come a standard form, and the location and scale whose `fma` is the draw's last step.
// A location of -0 adds nothing, not even to the sign of a zero. An `if` says for which parameters
// that is the last step: a gamma of shape below 1 applies its scale earlier.
samplers! {
    /// The exponential distribution.
    Exponential = "exponential" of Float {
        /// The mean, which is 1 over the rate.
        scale: f64
    } => |it| Exponential::new(1.0), -0.0, it.scale;

    /// Values whose logarithm is normal.
    LogNormal = "lognormal" of Float {
        /// The mean of the logarithm.
        mean: f64,
        /// The standard deviation of the logarithm.
        sigma: f64
    };

    /// Normal values, given that they lie in `[low, high]`.
    TruncatedNormal = "truncated_normal" of Float {
        /// The least value, in the result's units. It may be minus infinity.
        low: f64,
        /// The greatest value. It may be infinity.
        high: f64,
        /// The mean before the truncation.
        mean: f64,
        /// The standard deviation before the truncation, above 0.
        deviation: f64
    };

    /// The gamma distribution, with mean `shape * scale`.
    Gamma = "gamma" of Float {
        /// From 0 up. Formulas call it `a`.
        shape: f64,
        /// From 0 up.
        scale: f64
    } => |it| Gamma::new(it.shape, 1.0), -0.0, it.scale, if it.shape >= 1.0;

    /// The beta distribution, with mean `a / (a + b)`.
    Beta = "beta" of Float {
        /// Above 0.
        a: f64,
        /// Above 0.
        b: f64
    };

    /// The chi-squared distribution.
    ChiSquared = "chisquare" of Float {
        /// The degrees of freedom, above 0.
        df: f64
    };

    /// Student's t distribution.
    StudentT = "standard_t" of Float {
        /// The degrees of freedom, above 0.
        df: f64
    };

    /// The Cauchy distribution.
    Cauchy = "cauchy" of Float {
        /// The median.
        location: f64,
        /// Half the distance between the quartiles.
        scale: f64
    } => |it| Cauchy::new(-0.0, 1.0), it.location, it.scale;

    /// The Laplace, or double exponential, distribution.
    Laplace = "laplace" of Float {
        /// The mean.
        location: f64,
        /// The mean distance from it.
        scale: f64
    } => |it| Laplace::new(-0.0, 1.0), it.location, it.scale;

    /// Gumbel's law of maxima.
    Gumbel = "gumbel" of Float {
        /// The mode.
        location: f64,
        /// From 0 up.
        scale: f64
    } => |it| Gumbel::new(-0.0, 1.0), it.location, it.scale;

    /// The Weibull distribution of scale 1.
    Weibull = "weibull" of Float {
        /// Above 0. Formulas call it `a`.
        shape: f64
    };

    /// The logistic distribution.
    Logistic = "logistic" of Float {
        /// The mean.
        location: f64,
        /// From 0 up.
        scale: f64
    } => |it| Logistic::new(-0.0, 1.0), it.location, it.scale;

    /// Poisson counts. One that does not fit the element's type is an error.
    Poisson = "poisson" of Integer {
        /// The mean, from 0 to 9e18.
        rate: f64
    };

    /// The successes among some trials. A count that does not fit the element's type is an error.
    Binomial = "binomial" of Integer {
        /// The trials, below 2^53.
        n: u64,
        /// The probability of each success.
        p: f64
    };

    /// The trials up to and with the first success, so from 1 up. A count that does not fit the
    /// element's type is an error.
    Geometric = "geometric" of Integer {
        /// The probability of each success, from 1e-17 to 1.
        p: f64
    };
}
