// Stands in for libFuzzer where the compiler has none, with seeded random inputs. That takes the
// same targets to the builds that have a GPU back end.
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <random>
#include <string>

extern "C" int LLVMFuzzerInitialize(int *count, char ***arguments);
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int count, char **arguments) {
  LLVMFuzzerInitialize(&count, &arguments);
  unsigned long long seed = 1;
  unsigned long long runs = 100000;
  for (int i = 1; i < count; ++i) {
    const std::string argument = arguments[i];
    const auto value = [&] { return std::stoull(argument.substr(argument.find('=') + 1)); };
    if (argument.starts_with("-seed=")) seed = value();
    if (argument.starts_with("-runs=")) runs = value();
  }
  std::mt19937_64 random(seed);
  std::array<uint64_t, 64> words{};
  for (; runs > 0; --runs) {
    std::ranges::generate(words, std::ref(random));
    LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t *>(words.data()), sizeof words);
  }
}
