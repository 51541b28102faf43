// Runs each math function over every f32 input, or over a large sample, on a GPU and on all the
// CPU's cores. The digests must be equal. The GPU also measures the f32 errors, against f64.
#include "functions.hpp"
#include "levels.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

// Last, since its macros clash with names in the standard headers.
#include "support.h"

using namespace math_tests;

namespace {

constexpr u32 block = 1024;

template <class Real>
DAVIT_NUMERIC u64 sum_of_terms(u32 first, const Real *results) {
  u64 digest = 0;
  for (u32 i = 0; i < block; ++i) digest += digest_term(first + i, results[i]);
  return digest;
}

// Without wide vectors this takes longer than most of the functions do.
#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
u64 digest_of(u32 first, const float *results) {
  return sum_of_terms(first, results);
}
u64 digest_of(u32 first, const double *results) { return sum_of_terms(first, results); }

template <class Real, bool IsEveryInput>
u64 block_digest(davit::cpu::formula::FunctionKernel *kernel, u32 first) {
  Real x[block];
  Real y[block];
  for (u32 i = 0; i < block; ++i) {
    const Sample<Real> input = sweep_input<Real>(first + i, IsEveryInput);
    x[i] = input.x;
    y[i] = input.y;
  }
  kernel(x, x, y, block);
  return digest_of(first, x);
}

template <class Real, bool IsEveryInput>
u64 cpu_digest(MathFunction function, u64 count) {
  const auto kernel = kernel_at<Real>(davit::platform::simd_level(), function);
  const u64 stride = u64{std::max(1U, std::thread::hardware_concurrency())} * block;
  std::atomic<u64> total = 0;
  std::vector<std::thread> threads;
  for (u64 start = 0; start < stride; start += block) {
    threads.emplace_back([&, start] {
      u64 digest = 0;
      for (u64 first = start; first < count; first += stride)
        digest += block_digest<Real, IsEveryInput>(kernel, static_cast<u32>(first));
      total += digest;
    });
  }
  for (std::thread &thread : threads) thread.join();
  return total;
}

template <class Real, bool IsEveryInput>
bool passes(const test_device *on, davit_module module, const Function &function, u64 count) {
  constexpr bool is_f32 = sizeof(Real) == 4;
  const davit_kernel kernel = kernel_of(module, is_f32 ? "sweep_f32" : "sweep_f64");
  const u64 zeros[2] = {};
  const davit_tensor totals = new_vector(on->device, DAVIT_UINT64, 2, zeros);
  const std::array arguments{writes(totals), integer(DAVIT_INT32, static_cast<int>(function.id)),
                             integer(DAVIT_INT32, IsEveryInput),
                             integer(DAVIT_INT64, static_cast<int64_t>(count))};
  assert_ok(davit_kernel_launch(kernel, line_of(4096, 256), arguments.data(), arguments.size(), 0));
  if (!can_check_kernel_values(on)) return true;

  const u64 on_cpu = cpu_digest<Real, IsEveryInput>(function.id, count);
  const auto *on_gpu = static_cast<const u64 *>(read_tensor(totals));
  const auto error = bit_cast<float>(static_cast<u32>(on_gpu[1] >> 32));
  const auto worst = sweep_input<Real>(static_cast<u32>(on_gpu[1]), IsEveryInput);
  std::printf("# %-6s %s: GPU %016llx, CPU %016llx", function.name, is_f32 ? "f32" : "f64",
              static_cast<unsigned long long>(on_gpu[0]), static_cast<unsigned long long>(on_cpu));
  if (is_f32) std::printf(", %.3f ulp at %a, %a", error, worst.x, worst.y);
  std::printf("\n");
  return on_gpu[0] == on_cpu && error <= function.bound();
}

void check(const Function &function) {
  if (!if_gpu(nullptr)) skip_because("needs a real GPU");
  const test_device *on = test_device_at(1);
  davit_module module = 0;
  assert_ok(davit_module_load_file(on->device, std::getenv("DAVIT_MATH_SWEEP"), &module));
  release_later(module);
  const bool f32 = function.arity == 1 ? passes<float, true>(on, module, function, u64{1} << 32)
                                       : passes<float, false>(on, module, function, u64{1} << 28);
  const bool f64 = passes<double, false>(on, module, function, u64{1} << 24);
  assert_true(f32 && f64);
}

} // namespace

#define MATH_TEST(name, arity)                                    \
  TEST(name##_is_within_its_bound_and_alike_on_both_processors) { \
    check(functions[static_cast<int>(MathFunction::name)]);       \
  }
DAVIT_MATH_FUNCTIONS(MATH_TEST)

TEST_EACH_GPU(nvrtc_compiles_every_function) {
  std::string source = "#include <davit/numeric/math.hpp>\nusing namespace "
                       "davit::numeric;\n__global__ void all(float *x) {\n";
  for (const Function &function : functions)
    source += std::string("*x = math::") + function.name +
              (function.arity == 1 ? "<Math32>(*x);\n" : "<Math32>(*x, x[1]);\n");
  compile(on->device, (source + "}\n").c_str(), nullptr);
}
