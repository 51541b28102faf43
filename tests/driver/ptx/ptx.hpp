// An interpreter of the scalar PTX in Davit's formulas. It knows nothing of the driver.
//
// Where PTX leaves a program's behaviour undefined, it throws. Where PTX leaves only a value open,
// it gives an unhelpful one: fresh state is poison, and approximations are never the nearest float.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace ptx {

// The message names the line, and the thread if one was running.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};
// A thread ran `trap`, which is no misuse.
struct Trap {};

struct Kernel {
  std::string name;
  std::size_t argument_bytes = 0;
  std::size_t shared_bytes = 0;
  unsigned max_threads = 1024;
  std::uint32_t start = 0;
};

struct Region {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::byte *bytes = nullptr;
};

class GlobalMemory {
public:
  // The allocation that holds the address, or an empty region.
  virtual Region find(std::uint64_t address) = 0;
  // Told of every access, if `is_watched`.
  virtual void note(std::uint64_t /*address*/, std::size_t /*size*/, bool /*writes*/) {}

  bool is_watched = false;

protected:
  ~GlobalMemory() = default;
};

struct Launch {
  unsigned blocks = 0;
  unsigned threads = 0;
  std::span<std::byte> arguments;
};

struct Program;

std::shared_ptr<Program> parse(std::string text);
const std::vector<Kernel> &kernels_of(const Program &program);
// Ignores the calling thread's floating-point modes, and leaves them as they were.
void run(Program &program, const Kernel &kernel, const Launch &launch, GlobalMemory &memory);

} // namespace ptx
