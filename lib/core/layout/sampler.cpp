#include "core/layout/sampler.hpp"

#include <davit/numeric/samplers/sample.hpp>

namespace davit {
namespace {

namespace samplers = numeric::samplers;

template <class Row>
constexpr SamplerTraits traits_of(const char *name) {
  using Own = typename Row::template Over<samplers::Single<float>>;
  double (*most)(const double *) = nullptr;
  if constexpr (requires { Own::most(nullptr); }) most = Own::most;
  return {name,
          Row::purpose,
          {Row::parameters.at, Row::count},
          most,
          Own::first_reads.normal,
          Own::first_reads.word,
          Own::words != 0};
}

#define DAVIT_TRAITS(name, Row, ...) traits_of<samplers::row::Row>(#name),
constexpr SamplerTraits traits[] = {DAVIT_SAMPLERS(DAVIT_TRAITS)};

} // namespace

std::span<const SamplerTraits> all_samplers() noexcept { return traits; }

} // namespace davit
