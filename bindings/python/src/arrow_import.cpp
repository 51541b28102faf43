// Columns and tables as tensors, through Arrow's PyCapsule interface. davit._pandas reads pandas.
#include "arrow.hpp"
#include "imports.hpp"

#include <cerrno>
#include <cstring>

namespace davit::python {
namespace {

// A producer's release may enter Python without asking whether it is still there. So the library
// is given a stand-in for each array, whose private data is the original.

ArrowArray original_of(const ArrowArray &stand_in) {
  const std::unique_ptr<ArrowArray> original(static_cast<ArrowArray *>(stand_in.private_data));
  return *original;
}

void make_stand_in(ArrowArray &array, std::unique_ptr<ArrowArray> room) {
  if (!array.release) return;
  *room = array;
  array.private_data = room.release();
  array.release = [](ArrowArray *self) {
    *self = original_of(*self);
    in_python([self] { self->release(self); });
    self->release = nullptr;
  };
}

ArrowArray &plain(ArrowArray &array) { return array; }
ArrowArray &plain(ArrowDeviceArray &array) { return array.array; }

/// Leaves in `source` a stream that owns the original, and gives a stand-in for each of its chunks.
template <class Source>
void give_stand_ins(Source &source) {
  if (!source.release || !source.get_schema || !source.get_next || !source.get_last_error)
    refuse_value("the Arrow stream has been released, or lacks a callback");
  static constexpr auto inner = [](Source *self) {
    return static_cast<Source *>(self->private_data);
  };
  source.private_data = new Source(source);
  source.get_schema = [](Source *self, ArrowSchema *out) {
    return inner(self)->get_schema(inner(self), out);
  };
  source.get_next = [](Source *self, auto *out) {
    std::unique_ptr<ArrowArray> room(new (std::nothrow) ArrowArray);
    const int status = room ? inner(self)->get_next(inner(self), out) : ENOMEM;
    if (status == 0) make_stand_in(plain(*out), std::move(room));
    return status;
  };
  source.get_last_error = [](Source *self) { return inner(self)->get_last_error(inner(self)); };
  source.release = [](Source *self) {
    const std::unique_ptr<Source> original(inner(self));
    in_python([&original] { release(*original); });
    self->release = nullptr;
  };
}

nb::module_ frames() { return nb::module_::import_("davit._frames"); }
nb::module_ pandas() { return nb::module_::import_("davit._pandas"); }

/// The call's stream, for host data on its way to `place`.
davit_stream stream_towards(davit_place place, Work &work) {
  if (!place) return 0;
  const Device device = make<Device>(davit_device_of, place);
  return read<davit_device_info>(davit_device_get_info, device).is_gpu ? work.stream(place) : 0;
}

/// What an object has exported: a schema, and one array or a stream.
class Exported {
public:
  /// False if it has none of the protocol's methods.
  bool ask(nb::handle source) {
    for (const char *name : {"__arrow_c_device_array__", "__arrow_c_array__"}) {
      if (!nb::hasattr(source, name)) continue;
      const nb::object pair = source.attr(name)();
      if (!nb::isinstance<nb::tuple>(pair) || nb::len(pair) != 2)
        refuse_type("the export", "a pair of capsules", pair);
      schema_ = pair[nb::int_(0)];
      capsule_ = pair[nb::int_(1)];
      return true;
    }
    return ask_for_stream(source, "__arrow_c_device_stream__", device_stream_) ||
           ask_for_stream(source, "__arrow_c_stream__", host_stream_);
  }

  bool is_table() const {
    return schema().release && schema().format && std::strcmp(schema().format, "+s") == 0;
  }

  Tensor column(const char *name, davit_place place, bool may_copy, Work &work) const {
    Tensor tensor;
    import({name}, place, may_copy, work, tensor.out());
    return tensor;
  }

  /// `chosen` is None for all of the columns.
  nb::dict table(nb::handle chosen, davit_place place, bool may_copy, Work &work) const {
    if (!chosen.is_none() && !nb::hasattr(chosen, "__iter__"))
      refuse_type("columns", "a name, or a list of names", chosen);
    const nb::tuple keys(chosen.is_none() ? nb::object(column_names()) : nb::borrow(chosen));
    std::vector<const char *> names;
    for (const nb::handle key : keys) {
      if (!nb::isinstance<nb::str>(key)) refuse_type("a column's name", "a str", key);
      names.push_back(to_text("a column's name", key));
    }
    std::vector<davit_tensor> handles(names.size());
    import(names, place, may_copy, work, handles.data());
    const nb::list tensors = own_all<Tensor>(handles);
    nb::dict result;
    for (size_t i = 0; i < names.size(); ++i) result[keys[i]] = tensors[i];
    return result;
  }

private:
  ArrowSchema &schema() const { return inside<ArrowSchema>(schema_); }

  template <class Source>
  bool ask_for_stream(nb::handle source, const char *method, Source *&stream) {
    if (!nb::hasattr(source, method)) return false;
    method_ = method;
    capsule_ = source.attr(method)();
    stream = &inside<Source>(capsule_);
    give_stand_ins(*stream);
    schema_ = new_capsule<ArrowSchema>();
    if (stream->get_schema(stream, &schema()) == 0) return true;
    schema() = {};
    const char *reason = stream->get_last_error(stream);
    refuse_value(std::string("the Arrow stream failed to give its schema: ") +
                 (reason ? reason : "it gave no reason"));
  }

  nb::list column_names() const {
    const ArrowSchema &table = schema();
    nb::list names;
    for (int64_t i = 0; i < table.n_children && table.children && table.children[i]; ++i)
      names.append(nb::str(table.children[i]->name ? table.children[i]->name : ""));
    return names;
  }

  void import(const std::vector<const char *> &names, davit_place place, bool may_copy, Work &work,
              davit_tensor *tensors) const {
    const uint32_t flags = flag(may_copy, DAVIT_ARROW_MAY_COPY);
    if (method_)
      import_stream(names, place, flags, work, tensors);
    else
      import_array(names, place, flags, work, tensors);
    if (place) work.finish();
  }

  void import_stream(const std::vector<const char *> &names, davit_place place, uint32_t flags,
                     Work &work, davit_tensor *tensors) const {
    davit_stream stream = stream_towards(place, work);
    // Which GPU the chunks are on is not known yet, so a foreign stream cannot be adopted there.
    if (!stream && device_stream_ && device_stream_->device_type == ARROW_DEVICE_CUDA &&
        work.has_named_stream() && !work.has_foreign_stream())
      stream = work.stream(0);
    try {
      check_exchange(try_call(davit_arrow_import_stream, host_stream_, device_stream_, names.data(),
                              std::ssize(names), place, flags, stream, tensors));
    } catch (const nb::python_error &error) {
      nb::setattr(error.value(), "unread", frames().attr(method_key("Unread"))(method_, capsule_));
      throw;
    }
  }

  void import_array(const std::vector<const char *> &names, davit_place place, uint32_t flags,
                    Work &work, davit_tensor *tensors) const {
    const bool is_plain = PyCapsule_IsValid(capsule_.ptr(), capsule_name<ArrowArray>);
    ArrowArray &given =
        is_plain ? inside<ArrowArray>(capsule_) : inside<ArrowDeviceArray>(capsule_).array;
    ArrowDeviceArray chunk = is_plain ? ArrowDeviceArray{given, -1, ARROW_DEVICE_CPU, nullptr, {}}
                                      : inside<ArrowDeviceArray>(capsule_);
    const bool is_on_gpu = chunk.device_type == ARROW_DEVICE_CUDA && chunk.device_id >= 0;
    davit_stream stream = is_on_gpu ? work.stream_on(static_cast<int32_t>(chunk.device_id)) : 0;
    if (!stream) stream = stream_towards(place, work);
    const ArrowSchema *type = &schema();
    ArrowDeviceArray *const chunks = &chunk;

    make_stand_in(chunk.array, std::make_unique<ArrowArray>());
    davit_error *error = try_call(davit_arrow_import_chunks, type, &chunks, 1, names.data(),
                                  std::ssize(names), place, flags, stream, tensors);
    if (chunk.array.release)
      original_of(chunk.array);
    else
      given.release = nullptr;
    check_exchange(error);
  }

  nb::object schema_, capsule_;
  // For a stream: the method that gave it, and one of these two, which is inside the capsule.
  const char *method_ = nullptr;
  ArrowArrayStream *host_stream_ = nullptr;
  ArrowDeviceArrayStream *device_stream_ = nullptr;
};

/// pandas needs pyarrow for its own Arrow export, which also adds the index as a column.
bool is_pandas(nb::handle source) {
  return nb::hasattr(source.type(), "isna") &&
         is_true(frames().attr(method_key("is_pandas"))(source.type()));
}

nb::object from_arrow(nb::handle source, nb::handle columns, nb::handle device, bool may_copy,
                      nb::handle stream) {
  if (is_pandas(source))
    return pandas().attr(method_key("tensors"))(source, columns, device, may_copy, stream);
  Work work(stream);
  const davit_place place = to_place(device);
  Exported exported;
  if (!exported.ask(source)) refuse_array("source", "an Arrow array, stream or table", source);
  const bool is_one = columns.is_none() ? !exported.is_table() : nb::isinstance<nb::str>(columns);
  if (!is_one) return exported.table(columns, place, may_copy, work);
  const char *name = columns.is_none() ? "" : to_text("columns", columns);
  return nb::cast(exported.column(name, place, may_copy, work));
}

} // namespace

bool is_columnar(nb::handle object) {
  // A stream with no length is a reader, which a look would use up.
  return is_pandas(object) || (nb::hasattr(object.type(), "__arrow_c_stream__") &&
                               nb::hasattr(object.type(), "__len__"));
}

Tensor import_arrow(nb::handle array, Work &work, bool may_copy, Goal goal) {
  const auto type = [&] {
    return goal.dtype ? nb::object(nb::str(dtype_name(goal.dtype))) : nb::none();
  };
  nb::object values;
  if (is_pandas(array)) {
    values = pandas().attr(method_key("array"))(array, type(), may_copy);
  } else {
    Exported exported;
    if (!exported.ask(array)) return {};
    if (!exported.is_table()) return exported.column("", may_copy ? goal.place : 0, may_copy, work);
    values = may_copy ? frames().attr(method_key("matrix"))(
                            array, exported.table(nb::none(), 0, true, work).items(), type())
                      : frames().attr(method_key("shared_matrix"))(array);
  }
  if (nb::isinstance<Tensor>(values)) return std::move(nb::cast<Tensor &>(values));
  return import_any("source", values, work, may_copy);
}

void define_arrow_import(nb::module_ &module) {
  module.def(
      "from_arrow", from_arrow, "source"_a, optional("columns"), nb::kw_only(), optional("device"),
      "may_copy"_a = true, optional("stream"),
      "A column as a tensor, or a table as a dict of tensors, from pyarrow, polars, pandas\n"
      "or any other Arrow producer.\n\n"
      "`columns` chooses from a table: a list of names gives a dict, and one name a tensor.\n"
      "One chunk is shared, and several are joined by one copy, straight onto `device`.\n"
      "Tensors that stay on the data's own device are read-only. Nulls and text are\n"
      "refused by the column's name. Without `may_copy`, so is whatever cannot be shared.\n"
      "If a stream is refused, the error's `unread` is a stream of all its batches.");
}

} // namespace davit::python
