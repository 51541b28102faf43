// Snippets for the rows of numeric/samplers/list.hpp. A sampler passes between them as its words.
//
// "setup" takes the parameters and gives those. "first" takes a normal, a word and the sampler.
// "attempt" takes the position, the attempt, the sequence, the 20 round keys and the sampler. Both
// give a value and whether it is rejected.
#include "cuda/formula/snippet.cuh"

#include <davit/numeric/samplers/sample.hpp>

#include <utility>

namespace davit::cuda::formula {

using namespace numeric::samplers;

template <class Row, class Value>
union Packed {
  using Own = ScalarSampler<Row, Value>;
  using Indices = std::make_integer_sequence<int, sizeof(Own) / sizeof(u32)>;

  Own sampler;
  u32 words[sizeof(Own) / sizeof(u32)];

  __device__ __forceinline__ explicit Packed(const typename Own::Given *given) : sampler(given) {}
  template <int First, int... Index>
  __device__ __forceinline__ Packed(std::integral_constant<int, First>,
                                    std::integer_sequence<int, Index...>)
      : words{input<u32, First + Index>()...} {}

  template <int First>
  static __device__ __forceinline__ Packed from_inputs() {
    return {std::integral_constant<int, First>(), Indices()};
  }
  template <int... Index>
  __device__ __forceinline__ void to_outputs(std::integer_sequence<int, Index...>) const {
    (output<Index>(words[Index]), ...);
  }
};

template <class Row, class Value, int... Index>
__device__ __forceinline__ void set_up(std::integer_sequence<int, Index...>) {
  using Own = Packed<Row, Value>;
  using Given = typename Own::Own::Given;
  const Given given[] = {input<Given, Index>()...};
  Own(given).to_outputs(typename Own::Indices());
}

template <class Value>
__device__ __forceinline__ void give(const Outcome<Value> &outcome) {
  output<0>(outcome.value);
  output<1>(u32{outcome.is_rejected});
}

template <class Row, class Value>
__device__ __forceinline__ void first() {
  constexpr FirstReads reads = ScalarSampler<Row, Value>::Sampler::first_reads;
  if constexpr (reads.normal || reads.word)
    give(Packed<Row, Value>::template from_inputs<2>().sampler.first(
        reads.normal ? input<Value, 0>() : 0, reads.word ? input<numeric::BitsOf<Value>, 1>() : 0));
}

template <class Row, class Value>
__device__ __forceinline__ void attempt() {
  if constexpr (ScalarSampler<Row, Value>::Sampler::words != 0)
    give(Packed<Row, Value>::template from_inputs<3 + (2 * numeric::philox_rounds)>()
             .sampler.attempt({input<u64, 0>(), input<u32, 1>(), input<u64, 2>()}, given_keys()));
}

#define DAVIT_STEPS(name, Row, Value)                                  \
  DAVIT_SNIPPET(name##_setup) {                                        \
    set_up<Row, Value>(std::make_integer_sequence<int, Row::count>()); \
  }                                                                    \
  DAVIT_SNIPPET(name##_first) { first<Row, Value>(); }                 \
  DAVIT_SNIPPET(name##_attempt) { attempt<Row, Value>(); }
#define DAVIT_REALS(name, Row, ...) \
  DAVIT_STEPS(name##_f32, row::Row, float) DAVIT_STEPS(name##_f64, row::Row, double)
#define DAVIT_COUNTS(name, Row, ...) DAVIT_STEPS(name##_i64, row::Row, i64)
DAVIT_REAL_SAMPLERS(DAVIT_REALS)
DAVIT_COUNT_SAMPLERS(DAVIT_COUNTS)

} // namespace davit::cuda::formula
