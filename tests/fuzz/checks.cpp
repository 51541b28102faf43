#include "checks.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <random>

namespace fuzz {
namespace {

int64_t arena_count = 0;

const uint8_t *arena_contents() {
  static const auto contents = [] {
    std::array<uint8_t, Arena::size> bytes{};
    std::mt19937 random(1);
    for (uint8_t &byte : bytes) byte = static_cast<uint8_t>(random() % 3 == 0 ? random() : 0xff);
    return bytes;
  }();
  return contents.data();
}

Arena arena_on(const char *name) {
  davit_device device = 0;
  davit_device_info info{};
  info.struct_size = sizeof info;
  davit_tensor tensor = 0;
  require_ok(davit_device_find(name, &device));
  require_ok(davit_device_get_info(device, &info));
  require_ok(davit_tensor_create(device, 0, DAVIT_UINT8, &Arena::size, 1, 0, &tensor));
  require_ok(davit_tensor_write(tensor, arena_contents(), Arena::size, 0));
  require_ok(davit_synchronize(tensor));
  ++arena_count;
  return {device, info_of(tensor).memory == DAVIT_MEMORY_DEVICE, info.index,
          static_cast<uint8_t *>(info_of(tensor).address), arena_contents()};
}

bool is_driver(std::string_view kind) {
  const char *driver = std::getenv("DAVIT_TEST_DRIVER");
  return driver != nullptr && driver == kind;
}

} // namespace

void broken(const char *condition, const char *file, int line) {
  std::fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
  std::abort();
}

void require_ok(davit_error *error) {
  if (error != nullptr) broken(davit_error_message(error), __FILE__, __LINE__);
}

std::string refusal(davit_error *error) {
  if (error == nullptr) return "";
  const davit_code code = davit_error_code(error);
  std::string message = davit_error_message(error);
  const auto is_printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
  if (code > DAVIT_ERROR_CONTEXT_MISMATCH || code == DAVIT_ERROR_OUT_OF_MEMORY ||
      code == DAVIT_ERROR_INVALID_HANDLE || message.empty() || message.size() > 4096 ||
      !std::ranges::all_of(message, is_printable))
    require_ok(error);
  davit_error_free(error);
  return message;
}

davit_tensor_info info_of(davit_tensor tensor) {
  davit_tensor_info info{};
  info.struct_size = sizeof info;
  require_ok(davit_tensor_get_info(tensor, &info));
  return info;
}

std::vector<uint8_t> bytes_of(davit_tensor tensor) {
  std::vector<uint8_t> bytes(info_of(tensor).byte_count);
  require_ok(davit_tensor_read(tensor, bytes.data(), std::ssize(bytes), 0));
  return bytes;
}

const Arena &Arena::host() {
  static const Arena arena = arena_on("cpu");
  return arena;
}

const Arena &Arena::gpu() {
  static const Arena arena = arena_on(is_driver("real") || is_driver("stand-in") ? "gpu" : "auto");
  return arena;
}

void *Arena::at(int64_t offset) const {
  return reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(start) + offset);
}

bool Arena::can_read(const davit_tensor_info &info) const {
  return !is_gpu || info.is_contiguous != 0 || !is_driver("stand-in");
}

View View::any(Input &input, const Arena &arena, int64_t item_bytes) {
  View view{&arena, input.usually(Arena::size / 2 + 8 * input.below(8)), item_bytes, {}, {}};
  for (int rank = input.one_in(32) ? input.below(70) : input.below(5); rank > 0; --rank) {
    view.shape.push_back(input.usually(input.one_in(16) ? 0 : 1 + input.below(4)));
    view.strides.push_back(input.usually(input.below(17) - 6));
  }
  return view;
}

void View::make_row_major() {
  strides.resize(shape.size());
  uint64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis])
    strides[axis] = static_cast<int64_t>(stride);
}

bool View::is_empty() const { return std::ranges::count(shape, 0) > 0; }

bool View::is_plain() const {
  if (item_bytes <= 0 || shape.size() > DAVIT_MAX_RANK) return false;
  int64_t count = 1;
  Wide low = offset;
  Wide high = Wide{offset} + item_bytes;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] < 0 || shape[axis] > Arena::size) return false;
    count *= std::max<int64_t>(shape[axis], 1);
    if (count > Arena::size) return false;
    (strides[axis] < 0 ? low : high) += Wide{strides[axis]} * item_bytes * (shape[axis] - 1);
  }
  return is_empty() ||
         (low >= 0 && high <= Arena::size && offset % std::min<int64_t>(item_bytes, 8) == 0);
}

std::vector<int64_t> View::positions() const {
  if (is_empty()) return {};
  std::vector<int64_t> starts{offset};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    std::vector<int64_t> finer;
    for (const int64_t start : starts)
      for (int64_t i = 0; i < shape[axis]; ++i)
        finer.push_back(start + i * strides[axis] * item_bytes);
    starts = std::move(finer);
  }
  return starts;
}

void View::require_imported_as(davit_tensor tensor) const {
  const davit_tensor_info info = info_of(tensor);
  REQUIRE(std::ranges::equal(shape, std::span(info.shape, info.rank)));
  REQUIRE(info.address == (is_empty() ? nullptr : arena->at(offset)));
  REQUIRE(info.element_count >= 0 && info.byte_count >= 0);
  if (is_empty()) return;

  Wide reach = 0;
  for (int axis = 0; axis < info.rank; ++axis) {
    REQUIRE(shape[axis] > 0);
    if (shape[axis] == 1) continue;
    // In bytes and modulo 2^64, which is how an address moves.
    REQUIRE((static_cast<uint64_t>(info.strides[axis]) - strides[axis]) * item_bytes == 0);
    REQUIRE(arena->is_gpu || info.strides[axis] == strides[axis]);
    reach += Wide{std::abs(info.strides[axis])} * (shape[axis] - 1);
    REQUIRE(reach <= INT64_MAX && reach * item_bytes <= INT64_MAX);
  }
  if (!is_plain() || !arena->can_read(info)) return;
  std::vector<uint8_t> expected;
  for (const int64_t start : positions())
    expected.insert(expected.end(), arena->contents + start, arena->contents + start + item_bytes);
  REQUIRE(bytes_of(tensor) == expected);
}

void require_release_calls_back(davit_tensor tensor, const int &callbacks) {
  REQUIRE(callbacks == 0);
  require_ok(davit_release(tensor));
  require_ok(davit_synchronize(0));
  REQUIRE(callbacks == 1);
}

void require_nothing_held() {
  davit_report_counts counts{};
  counts.struct_size = sizeof counts;
  require_ok(davit_report_get_counts(&counts));
  REQUIRE(counts.handles == arena_count && counts.exports == 0);
}

} // namespace fuzz
