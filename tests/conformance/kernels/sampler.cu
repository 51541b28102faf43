// Any draw through davit::Random. NVRTC compiles this, and so does the host's compiler.
#include <davit/numeric/random.hpp>

namespace sampler {

using namespace davit::numeric;

// As draw_spec of ../random/draws.h lies.
struct Spec {
  enum Distribution : int { bits, uniform, normal, integers, bernoulli } distribution;
  unsigned char code;
  unsigned char width;
  double real[2];
  long long integer[2];
};

template <class T>
DAVIT_NUMERIC void draw_real(void *out, davit::Random &random, const Spec &spec, u64 i) {
  const bool is_plain = spec.real[0] == 0 && spec.real[1] == 1;
  T &value = static_cast<T *>(out)[i];
  if (spec.distribution == Spec::uniform)
    value = is_plain ? random.uniform<T>(i) : random.uniform<T>(i, spec.real[0], spec.real[1]);
  else if (spec.distribution == Spec::normal)
    value = is_plain ? random.normal<T>(i) : random.normal<T>(i, spec.real[0], spec.real[1]);
  else
    value = convert<T>(random.bernoulli<T>(i, spec.real[0]) ? 1 : 0);
}

template <class T>
DAVIT_NUMERIC void draw_integer(void *out, davit::Random &random, const Spec &spec, u64 i) {
  T &value = static_cast<T *>(out)[i];
  if (spec.distribution == Spec::bits)
    value = random.bits<T>(i);
  else if (spec.distribution == Spec::integers)
    value = random.integer<T>(i, static_cast<T>(spec.integer[0]), static_cast<T>(spec.integer[1]));
  else
    value = random.bernoulli<T>(i, spec.real[0]) ? 1 : 0;
}

DAVIT_NUMERIC void draw(void *out, davit::Random &random, const Spec &spec, u64 i) {
  // DLPack's codes: 0 is signed, 2 a float, 4 a bfloat.
  const bool is_signed = spec.code == 0;
  if (spec.code == 4) return draw_real<BFloat16>(out, random, spec, i);
  if (spec.code == 2 && spec.width == 16) return draw_real<Float16>(out, random, spec, i);
  if (spec.code == 2 && spec.width == 32) return draw_real<float>(out, random, spec, i);
  if (spec.code == 2) return draw_real<double>(out, random, spec, i);
  if (spec.width == 8 && is_signed) return draw_integer<signed char>(out, random, spec, i);
  if (spec.width == 8) return draw_integer<u8>(out, random, spec, i);
  if (spec.width == 16) return draw_integer<u16>(out, random, spec, i);
  if (spec.width == 32) return draw_integer<int>(out, random, spec, i);
  return draw_integer<long long>(out, random, spec, i);
}

} // namespace sampler

#ifdef __CUDACC__
// Each thread takes three neighbours, so that some share a block of words and some do not.
extern "C" __global__ void sample(void *out, davit::Random random, sampler::Spec spec,
                                  long long count) {
  const long long first = 3 * ((static_cast<long long>(blockIdx.x) * blockDim.x) + threadIdx.x);
#pragma unroll 1
  for (long long i = first; i < first + 3 && i < count; ++i) sampler::draw(out, random, spec, i);
}
#endif
