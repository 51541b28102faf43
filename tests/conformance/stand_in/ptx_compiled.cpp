// What nvcc makes of Davit's numeric headers gives the host's results.
#include <algorithm>
#include <cfenv>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "ptx_sample.hpp"
#include "support.h"

TEST_EACH_GPU(compiled_code_gives_the_hosts_results_in_any_rounding_mode) {
  using numeric_sample::most_results;
  constexpr unsigned blocks = 16;
  constexpr unsigned threads = 120;
  std::vector<numeric_sample::u64> expected(std::size_t{blocks} * threads * most_results);
  for (unsigned i = 0; i < blocks * threads; ++i) numeric_sample::compute(i, expected.data());

  const char *path = std::getenv("DAVIT_SAMPLE_PTX");
  assert_non_null(path);
  std::ifstream file(path);
  const std::string text = "// Davit formula\n" + std::string(std::istreambuf_iterator(file), {});
  void *context = nullptr;
  void *memory = nullptr;
  assert_cu(cuCtxCreate(&context, 0, on->index));
  assert_cu(cuMemHostAlloc(&memory, expected.size() * 8, 0));
  std::memset(memory, 0, expected.size() * 8);
  void *module = load_module(text.c_str());
  assert_int_equal(
      launch_sample(module, blocks, threads, LEGACY_STREAM, static_cast<void *>(&memory)), 0);
  std::fesetround(FE_UPWARD);
  assert_cu(cuCtxSynchronize());
  assert_int_equal(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);

  const auto *actual = static_cast<const numeric_sample::u64 *>(memory);
  const auto [wanted, got] = std::mismatch(expected.begin(), expected.end(), actual);
  if (wanted != expected.end()) {
    print_error("result %td of thread %td differs\n", (got - actual) % most_results,
                (got - actual) / most_results);
    assert_int_equal(*got, *wanted);
  }
  assert_cu(cuCtxDestroy(context));
}
