// A tensor's description, and loans of its address.
#include "module.hpp"

namespace davit::python {
namespace {

nb::tuple shape_of(davit_tensor tensor) {
  const davit_tensor_info info = info_of(tensor);
  return to_tuple(info.shape, info.rank);
}

Borrow borrow(const Tensor &tensor, bool write, bool host, nb::handle stream) {
  Work work(stream);
  Borrow loan;
  call(davit_tensor_borrow, tensor, flag(write, DAVIT_BORROW_WRITE) | flag(host, DAVIT_BORROW_HOST),
       work.stream(tensor), &loan.address, loan.out());
  return loan;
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
  loan.def_prop_ro("address", address)
      .def(
          "end", [](const Borrow &self) { call(davit_borrow_end, self); },
          "Counts all that the stream now holds as work on the tensor.")
      .def("__enter__", address)
      .def("__exit__", [](const Borrow &self, const nb::args &) { call(davit_borrow_end, self); });
}

} // namespace

TensorClass define_tensor(nb::module_ &module) {
  define_borrow(module);
  TensorClass tensor(module, "Tensor", "A typed, strided view of a shared storage.",
                     nb::is_weak_referenceable(), nb::type_slots(buffer_slots));
  define_repr(tensor, [](davit_handle self) {
    const davit_tensor_info info = info_of(self);
    const bool is_usual = info.memory == DAVIT_MEMORY_HOST || info.memory == DAVIT_MEMORY_DEVICE;
    return nb::str("shape={}, dtype='{}'{}{}")
        .format(shape_of(self), dtype_name(info.dtype),
                is_usual ? nb::str("") : nb::str(", memory='{}'").format(memory_name(info.memory)),
                info.is_read_only ? ", readonly=True" : "");
  });
  tensor.def_prop_ro("shape", [](const Tensor &self) { return shape_of(self); })
      .def_prop_ro(
          "strides",
          [](const Tensor &self) {
            const davit_tensor_info info = info_of(self);
            return to_tuple(info.strides, info.rank);
          },
          "In elements.")
      .def_prop_ro("ndim", [](const Tensor &self) { return info_of(self).rank; })
      .def_prop_ro("size", [](const Tensor &self) { return info_of(self).element_count; })
      .def_prop_ro("nbytes", [](const Tensor &self) { return info_of(self).byte_count; })
      .def_prop_ro("dtype", [](const Tensor &self) { return dtype_name(info_of(self).dtype); })
      .def_prop_ro("memory", [](const Tensor &self) { return memory_name(info_of(self).memory); })
      .def_prop_ro("readonly", [](const Tensor &self) { return info_of(self).is_read_only != 0; })
      .def_prop_ro("is_contiguous",
                   [](const Tensor &self) { return info_of(self).is_contiguous != 0; })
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
           "Lends the address to your own work on a stream, or to the host.");
  return tensor;
}

} // namespace davit::python
