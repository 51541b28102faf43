// A tensor's description, and loans of its address.
#include "module.hpp"

#include "owners.hpp"
#include "waits.hpp"

namespace davit::python {
namespace {

Borrow borrow(nb::handle_t<Tensor> self, bool write, bool host, nb::handle stream) {
  Work work(stream);
  const davit_tensor tensor = work.operand("tensor", self, write);
  if (host && write && summary_of(tensor).is_host_accessible) poll_until_done(tensor);
  Borrow loan;
  call(davit_tensor_borrow, tensor, flag(write, DAVIT_BORROW_WRITE) | flag(host, DAVIT_BORROW_HOST),
       work.stream(tensor), &loan.address, loan.out());
  if (const Owner *owner = write ? find_owner(*nb::inst_ptr<Tensor>(self)) : nullptr)
    loan.written = owner->tensor;
  work.finish();
  return loan;
}

void end(const Borrow &loan) {
  call(davit_borrow_end, loan);
  // Autograd may have saved the tensor since the loan began.
  if (const nb::object written = std::move(loan.written); written.is_valid()) bump_version(written);
}

void define_borrow(nb::module_ &module) {
  const auto address = [](const Borrow &self) {
    // Refuses a loan that has ended.
    make_now<Device>(davit_device_of, self);
    return from_address(self.address);
  };
  nb::class_<Borrow, Handle> loan(module, "Borrow",
                                  "A loan of an address, which `with` gives and ends.");
  define_repr(loan, [](davit_handle) { return nb::str(""); });
  loan.def_prop_ro("address", address, "The first element's address, until the loan ends.")
      .def("end", end, "Counts all that the stream now holds as work on the tensor.")
      .def("__enter__", address)
      .def("__exit__", [](const Borrow &self, const nb::args &) { end(self); });
}

} // namespace

TensorClass define_tensor(nb::module_ &module) {
  define_borrow(module);
  std::vector<PyType_Slot> slots;
  add_buffer_slots(slots);
  add_operator_slots(slots);
  slots.push_back({0, nullptr});
  TensorClass tensor(
      module, "Tensor",
      "A typed, strided view of a shared storage, on the CPU or a GPU.\n\n"
      "Make one with empty, zeros, full, asarray or an Rng. Other libraries take it\n"
      "with no copy: numpy.asarray(t), torch.from_dlpack(t), cupy.asarray(t).\n"
      "Each operator runs one formula and gives a new tensor; davit.evaluate fuses many.",
      nb::is_weak_referenceable(), nb::type_slots(slots.data()));
  const auto define = [&](const char *name, auto get, const char *text) {
    tensor.def_prop_ro(name, [get](const Tensor &self) { return get(info_of(self)); }, text);
  };
  using Info = const davit_tensor_info &;
  define("shape", [](Info t) { return to_tuple(t.shape, t.rank); }, "The extent of each axis.");
  define(
      "strides", [](Info t) { return to_tuple(t.strides, t.rank); },
      "The step along each axis, in elements.");
  define("ndim", [](Info t) { return t.rank; }, "The number of axes.");
  define("size", [](Info t) { return t.element_count; }, "The number of elements.");
  define("nbytes", [](Info t) { return t.byte_count; }, "The elements' size, without any gaps.");
  define(
      "dtype", [](Info t) { return dtype_name(t.dtype); }, "The type's name, such as 'float32'.");
  define(
      "memory", [](Info t) { return memory_name(t.memory); },
      "Where it lies: 'host', 'device', 'pinned' or 'managed'.");
  define("readonly", [](Info t) { return t.is_read_only != 0; }, "Whether writing is refused.");
  define(
      "is_contiguous", [](Info t) { return t.is_contiguous != 0; },
      "Whether it is row-major with no gaps.");
  tensor
      .def_prop_ro(
          "address", [](const Tensor &self) { return from_address(info_of(self).address); },
          "Of the first element. To read or write through it, borrow it.")
      .def_prop_ro(
          "storage_id", [](const Tensor &self) { return info_of(self).storage_id; },
          "The same for all views of one storage.")
      .def("__len__",
           [](const Tensor &self) {
             const davit_tensor_info info = info_of(self);
             if (info.rank == 0) throw nb::type_error("a tensor with no axes has no length");
             return info.shape[0];
           })
      .def("done", is_done, "Whether the work that Davit queued on it has finished.")
      .def(
          "free", [](const Tensor &self) { call(davit_tensor_free, self); },
          "Frees the storage early, for every view. Exports keep the memory until they end.")
      .def("borrow", borrow, nb::kw_only(), "write"_a = false, "host"_a = false, optional("stream"),
           help("Lends the address to your own work on a stream, or with `host` to the CPU:\n"
                "`with t.borrow(write=True) as address: ...`",
                {"stream"}));
  return tensor;
}

} // namespace davit::python
