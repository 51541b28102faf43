#include "targets.hpp"

#include <algorithm>

namespace fuzz {
namespace {

davit_cuda_array describe(const View &view, const char *typestr) {
  davit_cuda_array array{};
  array.struct_size = sizeof array;
  array.data = view.arena->at(view.offset);
  array.typestr = typestr;
  array.rank = static_cast<int32_t>(view.shape.size());
  for (int axis = 0; axis < std::min<int>(array.rank, DAVIT_MAX_RANK); ++axis) {
    array.shape[axis] = view.shape[axis];
    array.strides[axis] =
        static_cast<int64_t>(static_cast<uint64_t>(view.strides[axis]) * view.item_bytes);
  }
  return array;
}

void require_same_export(davit_tensor tensor, const davit_cuda_array &given) {
  davit_cuda_array back{};
  back.struct_size = sizeof back;
  davit_borrow borrow = 0;
  require_ok(davit_cuda_array_export(tensor, 0, &back, &borrow));
  require_ok(davit_borrow_end(borrow));
  REQUIRE(std::string_view(given.typestr).ends_with(back.typestr + 1));
  REQUIRE(back.rank == given.rank && back.is_read_only == given.is_read_only);
  REQUIRE(std::equal(back.shape, back.shape + back.rank, given.shape));
  if (info_of(tensor).element_count == 0) return;
  REQUIRE(back.data == given.data && (given.has_strides != 0 || back.has_strides == 0));
  for (int axis = 0; axis < back.rank && given.has_strides != 0; ++axis)
    REQUIRE(back.shape[axis] == 1 || back.strides[axis] == given.strides[axis]);
}

} // namespace

bool cuda_array(Input &input) {
  std::string typestr = input.pick({"|b1", "<i2", "=f4", "<u8", "<c16"});
  View view = View::any(input, Arena::gpu(), std::stoi(typestr.substr(2)));
  const bool has_strides = !input.one_in(3);
  if (!has_strides) view.make_row_major();
  const bool is_honest = !input.one_in(4);
  if (!is_honest && input.one_in(2)) input.damage(typestr);

  davit_cuda_array array = describe(view, typestr.c_str());
  array.version = static_cast<int32_t>(input.usually(input.below(4)));
  array.is_read_only = input.below(2);
  array.has_strides = has_strides ? 1 : 0;
  array.has_mask = input.one_in(32) ? 1 : 0;
  array.has_stream = input.below(2);
  // Any other number would be an address for the driver to follow.
  array.stream = reinterpret_cast<void *>(input.one_in(16) ? intptr_t{0} : 1 + input.below(2));
  if (!is_honest) array.strides[0] = input.usually(input.below(64));
  const auto flags = static_cast<uint32_t>(input.below(4));
  const bool is_understood = array.version >= 0 && array.version <= 3 && array.has_mask == 0 &&
                             (array.has_stream == 0 || array.stream != nullptr);
  const bool demands_contiguity = (flags & DAVIT_CUDA_ARRAY_CONTIGUOUS) != 0;

  int releases = 0;
  davit_tensor tensor = 0;
  const davit_callback count = [](void *counter) { ++*static_cast<int *>(counter); };
  const std::string why =
      refusal(davit_cuda_array_import(&array, 0, flags, count, &releases, &tensor));
  if (!why.empty()) {
    const bool is_sure =
        is_honest && is_understood && view.is_plain() && !(demands_contiguity && has_strides);
    REQUIRE(!(is_sure && view.arena->is_gpu) && releases == 0 && tensor == 0);
    // With no GPU, getting as far as the address is the most that an input can do.
    return is_sure;
  }
  REQUIRE(is_understood && (!demands_contiguity || info_of(tensor).is_contiguous != 0));
  if (is_honest) view.require_imported_as(tensor);
  require_same_export(tensor, array);
  require_release_calls_back(tensor, releases);
  return true;
}

} // namespace fuzz
