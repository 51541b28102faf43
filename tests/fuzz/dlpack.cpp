#include "targets.hpp"

#include <dlpack/dlpack.h>

#include <algorithm>
#include <cstring>
#include <deque>

namespace fuzz {
namespace {

class Offer {
public:
  Offer(Input &input, const Arena &arena) : is_legacy_(input.one_in(2)) {
    DLTensor &tensor = versioned_.dl_tensor;
    choose_type(input);
    const int64_t bits = int64_t{tensor.dtype.bits} * tensor.dtype.lanes;
    view = View::any(input, arena, bits % 8 == 0 ? bits / 8 : 0);
    const bool has_strides = !input.one_in(3);
    if (!has_strides) view.make_row_major();
    tensor.ndim = static_cast<int32_t>(view.shape.size());
    tensor.shape = view.shape.data();
    tensor.strides = has_strides ? view.strides.data() : nullptr;
    const int64_t byte_offset = input.usually(input.below(4));
    tensor.byte_offset = byte_offset;
    tensor.data = arena.at(static_cast<int64_t>(view.offset - tensor.byte_offset));
    tensor.device = {arena.is_gpu ? kDLCUDA : kDLCPU, arena.index};
    is_honest_ = is_honest_ && byte_offset >= 0 && byte_offset < Arena::size;
    versioned_.version = {1, static_cast<uint32_t>(input.below(5))};
    versioned_.flags = input.below(4);
    if (input.one_in(8)) spoil(input);

    versioned_.manager_ctx = &deletions;
    versioned_.deleter = [](auto *self) { ++*static_cast<int *>(self->manager_ctx); };
    legacy_ = {tensor, &deletions, [](auto *self) { ++*static_cast<int *>(self->manager_ctx); }};
  }
  Offer(const Offer &) = delete;

  View view;
  int deletions = 0;

  DLManagedTensorVersioned *versioned() { return is_legacy_ ? nullptr : &versioned_; }
  DLManagedTensor *legacy() { return is_legacy_ ? &legacy_ : nullptr; }
  bool must_be_taken() const { return is_honest_ && view.is_plain(); }

  void require_imported_as(davit_tensor tensor) const {
    REQUIRE(!is_impossible_ && (is_legacy_ || versioned_.version.major == 1));
    if (is_honest_) view.require_imported_as(tensor);
    DLManagedTensorVersioned *back = nullptr;
    require_ok(davit_dlpack_export(tensor, 0, 0, &back));
    const DLTensor &described = back->dl_tensor;
    REQUIRE(back->flags == (is_legacy_ ? 0 : versioned_.flags & DLPACK_FLAG_BITMASK_READ_ONLY));
    REQUIRE(std::memcmp(&described.dtype, &legacy_.dl_tensor.dtype, sizeof(DLDataType)) == 0);
    REQUIRE(described.data == info_of(tensor).address && described.byte_offset == 0);
    REQUIRE(std::ranges::equal(view.shape, std::span(described.shape, described.ndim)));
    davit_tensor again = 0;
    require_ok(davit_dlpack_import(back, 0, &again));
    REQUIRE(info_of(again).storage_id == info_of(tensor).storage_id);
    require_ok(davit_release(again));
  }

private:
  void choose_type(Input &input) {
    DLDataType &dtype = versioned_.dl_tensor.dtype;
    dtype = input.pick<DLDataType>({{kDLUInt, 8, 1},
                                    {kDLBfloat, 16, 1},
                                    {kDLInt, 32, 1},
                                    {kDLFloat, 64, 1},
                                    {kDLComplex, 128, 1}});
    if (!input.one_in(8)) return;
    dtype.code = static_cast<uint8_t>(input.usually(input.below(18)));
    dtype.bits = static_cast<uint8_t>(input.usually(input.pick({1, 4, 6, 8, 32, 128})));
    dtype.lanes = static_cast<uint16_t>(input.usually(input.below(4)));
    is_honest_ = false;
  }

  void spoil(Input &input) {
    DLTensor &tensor = versioned_.dl_tensor;
    const auto any = static_cast<int32_t>(input.usually(input.below(16)));
    is_honest_ = false;
    switch (input.below(7)) {
    case 0: std::memcpy(&tensor.device.device_type, &any, sizeof any); break;
    case 1: tensor.device.device_id = any; break;
    case 2: versioned_.version.major = any; break;
    case 3: versioned_.flags = any; break;
    case 4:
      tensor.ndim = -1 - input.byte();
      is_impossible_ = true;
      break;
    case 5:
      tensor.shape = nullptr;
      is_impossible_ = tensor.ndim > 0;
      break;
    default: tensor.data = nullptr; is_impossible_ = !view.is_empty();
    }
  }

  DLManagedTensorVersioned versioned_{};
  DLManagedTensor legacy_{};
  bool is_legacy_;
  // The struct says what the view does, in a type that is known.
  bool is_honest_ = true;
  bool is_impossible_ = false;
};

} // namespace

bool dlpack(Input &input) {
  Offer offer(input, Arena::pick(input));
  davit_tensor tensor = 0;
  if (!refusal(offer.legacy() != nullptr ? davit_dlpack_import_legacy(offer.legacy(), 0, &tensor)
                                         : davit_dlpack_import(offer.versioned(), 0, &tensor))
           .empty()) {
    REQUIRE(!offer.must_be_taken() && offer.deletions == 0 && tensor == 0);
    return false;
  }
  offer.require_imported_as(tensor);
  require_release_calls_back(tensor, offer.deletions);
  return true;
}

bool dlpack_batch(Input &input) {
  const Arena &home = Arena::pick(input);
  const davit_place place = input.one_in(2) ? home.device : 0;
  std::deque<Offer> offers;
  std::vector<DLManagedTensorVersioned *> managed;
  std::vector<DLManagedTensor *> legacy;
  int64_t first_doubtful = -1;
  bool has_repeat = false;
  for (int64_t count = input.below(6), position = 0; position < count; ++position) {
    const bool repeats = position > 0 && input.one_in(32);
    Offer &offer = repeats
                       ? offers.front()
                       : offers.emplace_back(input, input.one_in(16) ? Arena::pick(input) : home);
    managed.push_back(offer.versioned());
    legacy.push_back(offer.legacy());
    has_repeat = has_repeat || repeats;
    const bool is_sure =
        !repeats && offer.must_be_taken() && offer.view.arena->device == home.device;
    if (!is_sure && first_doubtful < 0) first_doubtful = position;
  }

  std::vector<davit_tensor> tensors(managed.size());
  const std::string why = refusal(davit_dlpack_import_batch(
      managed.data(), legacy.data(), std::ssize(tensors), place, 0, tensors.data()));
  if (!why.empty()) {
    require_ok(davit_synchronize(0));
    REQUIRE(first_doubtful >= 0 && why.starts_with("entry "));
    REQUIRE(std::stoi(why.substr(6)) >= first_doubtful);
    for (const Offer &offer : offers) REQUIRE(offer.deletions == 0);
    for (const davit_tensor tensor : tensors) REQUIRE(tensor == 0);
    return false;
  }
  REQUIRE(!has_repeat);
  const auto gpu_of = [](davit_tensor tensor) {
    const davit_tensor_info info = info_of(tensor);
    return info.memory == DAVIT_MEMORY_HOST || info.memory == DAVIT_MEMORY_PINNED ? 0 : info.device;
  };
  for (const davit_tensor tensor : tensors) {
    REQUIRE(gpu_of(tensor) == gpu_of(tensors.front()));
    REQUIRE(place == 0 || gpu_of(tensor) == (home.is_gpu ? place : 0));
  }
  for (size_t i = 0; i < tensors.size(); ++i) {
    offers[i].require_imported_as(tensors[i]);
    require_release_calls_back(tensors[i], offers[i].deletions);
  }
  return true;
}

} // namespace fuzz
