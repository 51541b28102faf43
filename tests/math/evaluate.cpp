// The f64 functions for test_hard_inputs.py. With no argument, lists each one's name, arity and
// bound. With a name, turns each pair of doubles on standard input into one on standard output.
#include "functions.hpp"
#include "levels.hpp"

#include <cstdio>
#include <string_view>

using namespace math_tests;

int main(int argc, char **argv) {
  for (const Function &function : functions) {
    if (argc == 1) {
      std::printf("%s %d %g\n", function.name, function.arity, function.bound());
    } else if (std::string_view(argv[1]) == function.name) {
      const auto kernel = kernel_at<double>(davit::platform::simd_level(), function.id);
      Sample<double> input{};
      while (std::fread(&input, sizeof input, 1, stdin) == 1) {
        double x[8] = {input.x};
        const double y[8] = {input.y};
        kernel(x, x, y, 1);
        if (std::fwrite(x, sizeof(double), 1, stdout) != 1) return 1;
      }
      return 0;
    }
  }
  return argc == 1 ? 0 : 1;
}
