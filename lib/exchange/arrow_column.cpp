#include "exchange/arrow_column.hpp"

#include "core/error.hpp"
#include "exchange/arrow_types.hpp"

#include <charconv>

namespace davit::arrow {
namespace {

// An array and its type, at one depth of nested lists.
struct Level {
  const ArrowSchema *schema;
  const ArrowArray *array;
  int depth = 0;

  std::string name(const char *part) const {
    return depth == 0 ? text("the ", part) : text("the child ", part, " at depth ", depth);
  }
  std::string_view format() const noexcept { return schema->format; }
  bool is_list() const noexcept { return format().starts_with(list_prefix); }
  Level child() const noexcept { return {schema->children[0], array->children[0], depth + 1}; }
};

template <class Struct>
void require_alive(const Struct *given, const Level &level, const char *part) {
  if (given == nullptr || given->release == nullptr)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, level.name(part),
         given == nullptr ? " is NULL" : " has been released or moved", ", but must be live");
}

void require_table(const void *table, int64_t count, int64_t expected, const Level &level,
                   const char *part, const char *what) {
  if (count != expected)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, level.name(part), " has ", count, " ", what,
         ", but the format ", quoted(level.format()), " needs ", expected);
  if (count > 0 && table == nullptr)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, level.name(part), " has NULL for its table of ", what);
}

void require_supported_type(const Level &level) {
  if (level.schema->format == nullptr)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, level.name("schema"), " has a NULL format");
  if (level.schema->dictionary != nullptr || level.array->dictionary != nullptr)
    fail(DAVIT_ERROR_UNSUPPORTED, level.name("array"),
         " is dictionary-encoded, but must hold its values; decode it first");
  if (!level.is_list() && level.format() != bit_format &&
      dtype_of(level.format()) == DAVIT_DTYPE_SAME)
    fail(DAVIT_ERROR_UNSUPPORTED, level.name("schema"), " has the format ", quoted(level.format()),
         ", but must be of integers, floats, booleans or fixed-size lists of them");
}

void require_sound(const Level &level) {
  if (level.depth >= DAVIT_MAX_RANK)
    fail(DAVIT_ERROR_LIMIT, "lists are nested ", level.depth, " deep, but a tensor has at most ",
         int{DAVIT_MAX_RANK}, " axes");
  require_alive(level.schema, level, "schema");
  require_alive(level.array, level, "array");
  require_supported_type(level);

  const ArrowSchema &schema = *level.schema;
  const ArrowArray &array = *level.array;
  const int64_t children = level.is_list() ? 1 : 0;
  require_table(schema.children, schema.n_children, children, level, "schema", "children");
  require_table(array.children, array.n_children, children, level, "array", "children");
  require_table(array.buffers, array.n_buffers, 2 - children, level, "array", "buffers");
  if (array.length < 0 || array.offset < 0 || array.offset > INT64_MAX - array.length)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, level.name("array"), " has length ", array.length,
         " and offset ", array.offset, ", but neither may be negative, nor their sum overflow");
  if (array.null_count < -1 || (array.null_count > 0 && array.buffers[0] == nullptr))
    fail(DAVIT_ERROR_INVALID_ARGUMENT, level.name("array"), " has null_count ", array.null_count,
         ", but that must be -1, or the number of nulls in its validity bitmap");
}

int64_t list_size_of(const Level &level) {
  const std::string_view digits = level.format().substr(list_prefix.size());
  int32_t size = -1;
  if (std::from_chars(digits.begin(), digits.end(), size).ptr != digits.end() || size < 0)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, level.name("schema"), " has the format ",
         quoted(level.format()), ", but a list's size must be from 0 to 2^31 - 1");
  return size;
}

// An extension that is not known reads as its storage, as Arrow lays down.
Extension extension_of(const Level &level) {
  const Extension extension = Extension::decode(level.schema->metadata);
  if ((extension.name == Extension::tensor && !level.is_list()) ||
      (extension.name == Extension::bool8 && level.format() != format_of(DAVIT_INT8)))
    fail(DAVIT_ERROR_INVALID_ARGUMENT, level.name("schema"), " has the format ",
         quoted(level.format()), ", which is not the storage of ", extension.name);
  return extension;
}

// The child's part of those lists.
Run elements_of(const Run &lists, int64_t list_size, const Level &child) {
  if (lists.count == 0) return {};
  if (Wide{lists.first + lists.count} * list_size > child.array->length)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, child.name("array"), " has length ", child.array->length,
         ", but must hold ", lists.first + lists.count, " lists of ", list_size);
  return {nullptr, child.array->offset + lists.first * list_size, lists.count * list_size};
}

// The axes of all levels so far.
class Axes {
public:
  explicit Axes(int64_t rows) : all_{{rows}, {0}} {}

  void append(const RowShape &row) {
    const int before = all_.shape.size();
    if (before + row.shape.size() > DAVIT_MAX_RANK)
      fail(DAVIT_ERROR_LIMIT, "the column has ", before + row.shape.size(),
           " axes with its rows, but a tensor has at most ", int{DAVIT_MAX_RANK});
    for (const int64_t extent : row.shape) all_.shape.push_back(extent);
    for (const int64_t axis : row.permutation) all_.permutation.push_back(before + axis);
  }

  Layout layout(Dtype dtype) const {
    const Layout stored = Layout::checked(dtype, all_.shape);
    Layout logical{dtype, {}, {}};
    for (const int64_t axis : all_.permutation) {
      logical.shape.push_back(stored.shape[axis]);
      logical.strides.push_back(stored.strides[axis]);
    }
    return logical;
  }

private:
  RowShape all_;
};

} // namespace

Column Column::checked(const ArrowSchema &schema, const ArrowArray &array) {
  Level level{&schema, &array};
  require_sound(level);
  if (array.null_count > 0) refuse_nulls(schema, array.null_count);

  Column column;
  Axes axes(array.length);
  Run run{nullptr, array.offset, array.length};
  for (;;) {
    // A child's count of nulls covers what a slice of its parent leaves out, so it settles nothing.
    if (level.array->null_count != 0 && level.array->buffers[0] != nullptr && run.count > 0)
      column.doubtful.push_back({level.array->buffers[0], run.first, run.count});
    if (!level.is_list()) break;
    const int64_t list_size = list_size_of(level);
    const Extension extension = extension_of(level);
    axes.append(extension.name == Extension::tensor
                    ? RowShape::parse(extension.parameters, list_size)
                    : RowShape{{list_size}, {0}});
    level = level.child();
    require_sound(level);
    run = elements_of(run, list_size, level);
  }

  column.is_bit_packed = level.format() == bit_format;
  const bool is_bool = extension_of(level).name == Extension::bool8 || column.is_bit_packed;
  column.layout = axes.layout(is_bool ? Dtype(DAVIT_BOOL) : dtype_of(level.format()));
  if (run.count == 0) return column;
  column.values = {level.array->buffers[1], run.first, run.count};
  if (column.values.buffer == nullptr)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, level.name("array"), " has NULL data, but shape ",
         column.layout.shape, " has elements");
  return column;
}

void refuse_nulls(const ArrowSchema &schema, int64_t count) {
  const bool has_name = schema.name != nullptr && *schema.name != '\0';
  fail(DAVIT_ERROR_UNSUPPORTED, has_name ? text("the column ", quoted(schema.name)) : "the array",
       " has ", count, count == 1 ? " null" : " nulls",
       ", but a tensor can hold none; fill or drop the nulls first");
}

} // namespace davit::arrow
