// The table of the distributions that a sampler draws element by element. The formula functions,
// the C call, the checks, davit::Random's methods and those of the bindings all follow from it.
#ifndef DAVIT_NUMERIC_SAMPLERS_LIST_HPP
#define DAVIT_NUMERIC_SAMPLERS_LIST_HPP

#include <davit/numeric/portable.hpp>

// X(name, Sampler, purpose, summary, parameters...). Purposes 16 to 63 are this table's, and
// frozen.
// clang-format off
#define DAVIT_REAL_SAMPLERS(X)                                                                     \
  X(exponential, Exponential, 16, "Exponential values with mean `scale`.",                         \
    {"scale", Allowed::not_negative, 1})                                                           \
  X(lognormal, Lognormal, 17, "Values whose logarithm is normal, with that mean and deviation.",   \
    {"mean", Allowed::finite, 0}, {"sigma", Allowed::not_negative, 1})                             \
  X(truncated_normal, TruncatedNormal, 18, "Normal values, given that they lie in [low, high].",   \
    {"low", Allowed::lower_bound}, {"high", Allowed::upper_bound},                                 \
    {"mean", Allowed::finite, 0}, {"std", Allowed::positive, 1})                                   \
  X(gamma, Gamma, 19, "Gamma values of shape `a`.",                                                \
    {"a", Allowed::not_negative}, {"scale", Allowed::not_negative, 1})                             \
  X(beta, Beta, 20, "Beta values, in [0, 1].",                                                     \
    {"a", Allowed::positive}, {"b", Allowed::positive})                                            \
  X(chisquare, ChiSquare, 21, "Chi-squared values with `df` degrees of freedom.",                  \
    {"df", Allowed::positive})                                                                     \
  X(standard_t, StandardT, 22, "Student's t values with `df` degrees of freedom.",                 \
    {"df", Allowed::positive})                                                                     \
  X(cauchy, Cauchy, 23, "Cauchy values with median `loc`.",                                        \
    {"loc", Allowed::finite, 0}, {"scale", Allowed::not_negative, 1})                              \
  X(laplace, Laplace, 24, "Laplace (double exponential) values with mean `loc`.",                  \
    {"loc", Allowed::finite, 0}, {"scale", Allowed::not_negative, 1})                              \
  X(gumbel, Gumbel, 25, "Gumbel values, the law of maxima, with mode `loc`.",                      \
    {"loc", Allowed::finite, 0}, {"scale", Allowed::not_negative, 1})                              \
  X(weibull, Weibull, 26, "Weibull values of shape `a`.", {"a", Allowed::positive})                \
  X(logistic, Logistic, 27, "Logistic values with mean `loc`.",                                    \
    {"loc", Allowed::finite, 0}, {"scale", Allowed::not_negative, 1})

#define DAVIT_COUNT_SAMPLERS(X)                                                                    \
  X(poisson, Poisson, 28, "Poisson counts with mean `rate`.", {"rate", Allowed::rate})             \
  X(binomial, Binomial, 29, "The successes in `n` trials of probability `p`.",                     \
    {"n", Allowed::trials}, {"p", Allowed::probability})                                           \
  X(geometric, Geometric, 30, "The trials of probability `p` up to and with the first success.",   \
    {"p", Allowed::chance})
// clang-format on

#define DAVIT_SAMPLERS(X) DAVIT_REAL_SAMPLERS(X) DAVIT_COUNT_SAMPLERS(X)

namespace davit::numeric::samplers {

/// What a parameter may be. None may be NaN.
enum class Allowed : u8 {
  finite,
  /// These two are finite too.
  not_negative,
  positive,
  /// Less than infinity, or more than its negative. A lower bound is followed by its upper one.
  lower_bound,
  upper_bound,
  probability,
  /// The last three keep every result within an i64. From 0 to most_rate.
  rate,
  /// A whole number from 0 to most_trials.
  trials,
  /// From least_chance to 1.
  chance,
};

constexpr double most_rate = 9e18;
constexpr double most_trials = 0x1p53 - 1;
constexpr double least_chance = 1e-17;

constexpr int most_parameters = 4;
constexpr double no_default = -0x1p1023;

struct Parameter {
  const char *name = nullptr;
  Allowed allowed = Allowed::finite;
  /// What it is if it is left out.
  double usual = no_default;
};

/// Those after the last have no name.
struct Parameters {
  Parameter at[most_parameters];
};

// Each row as a type, row::Gamma, which leads to its sampler.
#define DAVIT_ROW(name, Sampler, own_purpose, summary, ...)                       \
  template <class N>                                                              \
  struct Sampler;                                                                 \
  namespace row {                                                                 \
  struct Sampler {                                                                \
    template <class N>                                                            \
    using Over = samplers::Sampler<N>;                                            \
    static constexpr u8 purpose = own_purpose;                                    \
    static constexpr Parameters parameters{{__VA_ARGS__}};                        \
    using Listed = Parameter[];                                                   \
    static constexpr int count = sizeof(Listed{__VA_ARGS__}) / sizeof(Parameter); \
  };                                                                              \
  }
DAVIT_SAMPLERS(DAVIT_ROW) // NOLINT(bugprone-sizeof-expression)
#undef DAVIT_ROW

} // namespace davit::numeric::samplers

#endif
