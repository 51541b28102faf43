#include "arrow_field.hpp"
#include "targets.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

namespace fuzz {
namespace {

// The physical shape of one list, and which of its axes each logical one is.
struct Row {
  std::vector<int64_t> shape;
  std::vector<int64_t> permutation;

  Row(Input &input, int rank) : shape(rank), permutation(rank) {
    for (int64_t &extent : shape) extent = input.one_in(32) ? 0 : 1 + input.below(3);
    std::iota(permutation.begin(), permutation.end(), 0);
    for (int axis = 1; axis < rank; ++axis)
      std::swap(permutation[axis], permutation[input.below(axis + 1)]);
  }

  int64_t size_from(int64_t axis) const {
    return std::accumulate(shape.begin() + axis, shape.end(), int64_t{1}, std::multiplies<>());
  }

  std::string json() const {
    const auto list = [](const std::vector<int64_t> &values) {
      std::string items;
      for (const int64_t value : values)
        items += (items.empty() ? "" : ", ") + std::to_string(value);
      return "[" + items + "]";
    };
    return R"({"permutation": )" + list(permutation) + R"(, "shape": )" + list(shape) + "}";
  }
};

// A sound column of nested lists, and a plain reading of it.
class Column {
public:
  Column(Input &input, const Arena &arena) {
    const auto [format, bytes] = input.pick<std::pair<const char *, int>>(
        {{"C", 1}, {"e", 2}, {"i", 4}, {"g", 8}, {"b", 0}});
    view = {&arena, 0, bytes, {input.below(4)}, {1}};
    count_ = view.shape[0];
    for (int depth = input.below(3); depth > 0; --depth) add_lists(input);
    add_field(input, format);
    for (size_t i = 1; i < fields.size(); ++i) fields[i - 1].hold_lists_of(fields[i]);

    const int64_t start = input.one_in(8) ? input.below(8) : 0;
    fields.back().buffers[1] = arena.at(start);
    // Bits count as bytes here, so that the view's positions are theirs.
    view.offset = bytes == 0 ? 8 * start + first_ : start + first_ * bytes;
    view.item_bytes = std::max(bytes, 1);
    is_bit_packed = bytes == 0;
  }

  std::deque<Field> fields;
  View view;
  bool is_bit_packed = false;
  bool has_nulls = false;

  bool is_aligned() const { return view.is_empty() || view.offset % view.item_bytes == 0; }

  std::vector<uint8_t> copied_values() const {
    std::vector<uint8_t> values;
    for (const int64_t at : view.positions()) {
      if (is_bit_packed)
        values.push_back(bit(at) ? 1 : 0);
      else
        values.insert(values.end(), contents() + at, contents() + at + view.item_bytes);
    }
    return values;
  }

private:
  const uint8_t *contents() const { return view.arena->contents; }
  bool bit(int64_t at) const { return (contents()[at / 8] >> (at % 8) & 1) != 0; }

  Field &add_field(Input &input, std::string format) {
    Field &field = fields.emplace_back(std::move(format), first_ + count_);
    if (fields.size() > 1) field.array.length += input.below(3);
    field.array.offset = input.below(4);
    first_ += field.array.offset;
    if (!input.one_in(4)) return field;
    const int64_t start = input.byte();
    field.buffers[0] = view.arena->at(start);
    field.array.null_count = -1;
    for (int64_t i = first_; i < first_ + count_; ++i) has_nulls = has_nulls || !bit(8 * start + i);
    return field;
  }

  void add_lists(Input &input) {
    const bool is_tensor = input.one_in(2);
    const Row row(input, is_tensor ? input.below(4) : 1);
    const int64_t size = row.size_from(0);
    Field &field = add_field(input, "+w:" + std::to_string(size));
    if (is_tensor) field.name_tensor_extension(row.json());
    first_ *= size;
    count_ *= size;
    for (int64_t &stride : view.strides) stride *= size;
    for (const int64_t axis : row.permutation) {
      view.shape.push_back(row.shape[axis]);
      view.strides.push_back(row.size_from(axis + 1));
    }
  }

  // The part of the newest field that the column's rows cover.
  int64_t first_ = 0;
  int64_t count_ = 0;
};

// No buffer is read without a bitmap or a copy, so every number may then be anything.
bool import_spoiled(Column &column, Input &input) {
  for (Field &field : column.fields) {
    field.buffers[0] = nullptr;
    for (int64_t *number : {&field.array.length, &field.array.offset, &field.array.null_count})
      if (input.one_in(8)) *number = input.usually(-1);
    field.array.length = input.usually(field.array.length);
    field.array.offset = input.usually(field.array.offset);
    field.array.n_buffers = input.usually(field.array.n_buffers);
    field.schema.n_children = input.usually(field.schema.n_children);
    if (input.one_in(8)) input.damage(field.format);
    field.schema.format = field.format.c_str();
    if (input.one_in(32)) field.buffers[1] = field.child_array = nullptr;
  }
  Field &top = column.fields.front();
  const davit_tensor tensor = top.import(*column.view.arena, 0);
  if (tensor == 0) return false;
  const davit_tensor_info info = info_of(tensor);
  REQUIRE(info.shape[0] == top.array.length && top.array.offset >= 0);
  if (info.element_count > 0) {
    // Every element is one that the innermost array says it has.
    const ArrowArray &values = column.fields.back().array;
    const Wide item_bytes = info.byte_count / info.element_count;
    const Wide start = Wide{reinterpret_cast<uintptr_t>(info.address)} -
                       reinterpret_cast<uintptr_t>(values.buffers[1]) - values.offset * item_bytes;
    REQUIRE(start >= 0 && start + info.byte_count <= values.length * item_bytes);
  }
  require_release_calls_back(tensor, top.releases);
  return true;
}

} // namespace

bool arrow(Input &input) {
  Column column(input, Arena::pick(input));
  if (input.one_in(2)) return import_spoiled(column, input);
  View aligned = column.view;
  aligned.offset += 8 - aligned.offset % 8;
  if (!aligned.is_plain()) return false;

  const bool may_copy = input.one_in(2);
  const bool needs_copy = column.is_bit_packed || !column.is_aligned();
  Field &top = column.fields.front();
  const davit_tensor tensor = top.import(*column.view.arena, may_copy ? DAVIT_ARROW_MAY_COPY : 0);
  REQUIRE((tensor != 0) == (!column.has_nulls && (may_copy || !needs_copy)));
  if (tensor == 0) return false;
  if (!needs_copy)
    column.view.require_imported_as(tensor);
  else if (column.view.arena->can_read(info_of(tensor)))
    REQUIRE(bytes_of(tensor) == column.copied_values());
  require_round_trip(tensor);
  require_ok(davit_release(tensor));
  require_ok(davit_synchronize(0));
  REQUIRE(top.releases == 1);
  return true;
}

bool arrow_metadata(Input &input) {
  const Row row(input, input.below(5));
  const int64_t size = row.size_from(0);
  std::string json = row.json();
  if (input.one_in(2))
    json.insert(1, R"("more": )" +
                       input.text({"[", "]", "{", "}", ",", ":", R"("shape")", "null", "-1.5e+3",
                                   R"("\u00e9\n")", "true", "[[0],{}]"}) +
                       ",");
  if (input.one_in(2)) input.damage(json);

  Field values("C", 2 * size);
  values.buffers[1] = Arena::host().start;
  Field lists("+w:" + std::to_string(size), 2);
  lists.hold_lists_of(values);
  lists.name_tensor_extension(json);
  const davit_tensor tensor = lists.import(Arena::host(), 0);
  if (tensor == 0) {
    REQUIRE(json != row.json());
    return false;
  }
  // Whatever the text said, the tensor is each value once.
  const davit_tensor_info info = info_of(tensor);
  const View seen{&Arena::host(),
                  0,
                  1,
                  {info.shape, info.shape + info.rank},
                  {info.strides, info.strides + info.rank}};
  std::vector<int64_t> each(2 * size);
  std::iota(each.begin(), each.end(), 0);
  REQUIRE(info.shape[0] == 2 && std::ranges::is_permutation(seen.positions(), each));
  require_round_trip(tensor);
  require_release_calls_back(tensor, lists.releases);
  return true;
}

} // namespace fuzz
