// What a call costs beside the driver's own.
#include "native.hpp"

using namespace bench;

namespace {

constexpr int rounds = 21;

void print_nanoseconds(const char *work, std::pair<double, double> seconds, const char *peer,
                       double at_most) {
  print_row(work, seconds.first * 1e9, seconds.second * 1e9, "ns", peer, "at_most", at_most);
}

void time_push_and_pop(davit_context context, CUcontext raw) {
  const auto push = BENCH_DRIVER(cuCtxPushCurrent);
  const auto pop = BENCH_DRIVER(cuCtxPopCurrent);
  const auto ours = [&] {
    check(davit_context_push(context));
    check(davit_context_pop());
  };
  const auto theirs = [&] {
    CUcontext popped = nullptr;
    check(push(raw));
    check(pop(&popped));
  };
  print_nanoseconds("context push + pop", race(rounds, 100000, ours, theirs), "driver", 2);
  check(davit_context_push(context));
  print_nanoseconds("context push + pop, nested", race(rounds, 100000, ours, theirs), "driver", 1);
  check(davit_context_pop());
}

void time_create_and_release(davit_context context) {
  const auto allocate = BENCH_DRIVER(cuMemAllocAsync);
  const auto free = BENCH_DRIVER(cuMemFreeAsync);
  const int64_t bytes = 1 << 20;
  const auto ours = [&] {
    davit_tensor tensor = 0;
    check(davit_tensor_create(context, DAVIT_MEMORY_DEVICE, DAVIT_UINT8, &bytes, 1, 0, &tensor));
    check(davit_release(tensor));
  };
  const auto theirs = [&] {
    CUdeviceptr address = 0;
    check(allocate(&address, bytes, nullptr));
    check(free(address, nullptr));
  };
  check(davit_context_push(context));
  print_nanoseconds("create + release a 1 MiB GPU tensor", race(rounds, 20000, ours, theirs),
                    "driver pool", 0.3);
  check(davit_context_pop());
}

} // namespace

int main() {
  davit_context context = 0;
  davit_context_info info{};
  info.struct_size = sizeof info;
  check(davit_context_of(first_gpu("push, pop, create and release"), &context));
  check(davit_context_get_info(context, &info));
  time_push_and_pop(context, static_cast<CUcontext>(info.raw));
  time_create_and_release(context);
  check(davit_release(context));
}
