// What a launch costs beside the driver's own, for a kernel that takes next to no time.
#include "native.hpp"

#include <array>

using namespace bench;

namespace {

constexpr int rounds = 101;
// Few enough that the driver's queue never fills, which would time the GPU instead.
constexpr int launches = 400;
constexpr int64_t count = 32;

constexpr const char *source = R"(
extern "C" __global__ void saxpy(float *out, const float *x, const float *y, float a, int count) {
  if (threadIdx.x < count) out[threadIdx.x] = a * x[threadIdx.x] + y[threadIdx.x];
})";

CUfunction load_for_the_driver(davit_module module) {
  int64_t length = 0;
  check(davit_module_get_image(module, nullptr, 0, &length));
  std::vector<uint8_t> image(length + 1);
  check(davit_module_get_image(module, image.data(), length, &length));
  CUmodule loaded = nullptr;
  CUfunction function = nullptr;
  check(BENCH_DRIVER(cuModuleLoadData)(&loaded, image.data()));
  check(BENCH_DRIVER(cuModuleGetFunction)(&function, loaded, "saxpy"));
  return function;
}

class Race {
public:
  explicit Race(davit_device gpu) {
    davit_module module = 0;
    check(davit_module_compile(gpu, source, nullptr, nullptr, 0, nullptr, 0, &module));
    check(davit_module_get_kernel(module, "saxpy", &kernel_));
    check(davit_context_push(gpu));
    function_ = load_for_the_driver(module);
    check(davit_context_pop());
    for (size_t i = 0; i < addresses_.size(); ++i) {
      const float value = 1;
      davit_tensor_info info{};
      info.struct_size = sizeof info;
      davit_tensor &tensor = arguments_[i].handle;
      check(davit_tensor_create(gpu, DAVIT_MEMORY_DEVICE, DAVIT_FLOAT32, &count, 1, 0, &tensor));
      check(davit_tensor_fill(tensor, &value, DAVIT_FLOAT32, 0));
      check(davit_tensor_get_info(tensor, &info));
      addresses_[i] = info.address;
    }
  }

  // The driver always has its context current. Davit may have to make it so.
  void run(const char *work, davit_stream stream, bool is_pushed) {
    davit_stream_info info{sizeof info, nullptr, 0, 0};
    if (stream != 0) check(davit_stream_get_info(stream, &info));
    float a = 2;
    int elements = count;
    std::array<void *, 5> values{addresses_.data(), &addresses_[1], &addresses_[2], &a, &elements};
    const auto launch = BENCH_DRIVER(cuLaunchKernel);
    const davit_launch_shape shape{sizeof shape, {1, 1, 1}, {count, 1, 1}, 0};
    const auto batch = [&](bool needs_push, const auto &once) {
      check(davit_synchronize(kernel_));
      if (needs_push) check(davit_context_push(kernel_));
      const double seconds = seconds_each(launches, once);
      if (needs_push) check(davit_context_pop());
      return seconds;
    };

    std::vector<double> ours;
    std::vector<double> theirs;
    for (int round = 0; round < rounds; ++round) {
      theirs.push_back(batch(true, [&] {
        check(launch(function_, 1, 1, 1, count, 1, 1, 0, static_cast<CUstream>(info.raw),
                     values.data(), nullptr));
      }));
      ours.push_back(batch(is_pushed, [&] {
        check(davit_kernel_launch(kernel_, &shape, arguments_.data(), arguments_.size(), stream));
      }));
    }
    std::array<float, count> out{};
    check(davit_tensor_read(arguments_[0].handle, out.data(), sizeof out, 0));
    if (out.back() != 4) stop("the kernel gave a wrong value");
    print_row(work, median(ours) * 1e9, median(theirs) * 1e9, "ns", "driver", "at_most", 1.15);
  }

private:
  static double median(std::vector<double> &values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
  }

  static constexpr davit_argument argument(davit_argument_kind kind, davit_dtype dtype) {
    return {sizeof(davit_argument), kind, dtype, 0, count, 3, nullptr, 0};
  }

  davit_kernel kernel_ = 0;
  CUfunction function_ = nullptr;
  std::array<void *, 3> addresses_{};
  std::array<davit_argument, 5> arguments_{
      argument(DAVIT_ARGUMENT_WRITE, DAVIT_FLOAT32), argument(DAVIT_ARGUMENT_READ, DAVIT_FLOAT32),
      argument(DAVIT_ARGUMENT_READ, DAVIT_FLOAT32), argument(DAVIT_ARGUMENT_REAL, DAVIT_FLOAT32),
      argument(DAVIT_ARGUMENT_INTEGER, DAVIT_INT32)};
};

} // namespace

int main() {
  const davit_device gpu = first_gpu("launch");
  davit_stream stream = 0;
  check(davit_stream_create(gpu, 0, &stream));
  Race race(gpu);
  race.run("launch with 3 tensors and 2 scalars", 0, true);
  race.run("the same launch on a created stream", stream, true);
  race.run("the same launch with no context current", 0, false);
}
