// Back ends and devices: listing, choosing and describing them.
#include "module.hpp"

namespace davit::python {
namespace {

using Info = davit_device_info;

Device to_device(nb::handle place) { return make<Device>(davit_device_of, to_place(place)); }

Info describe(const Device &device) { return read<Info>(davit_device_get_info, device); }

nb::list backends() {
  nb::list found = new_list();
  for (int32_t index = 0;; ++index) {
    davit_backend_info info{};
    info.struct_size = sizeof info;
    davit_error *error = try_call(davit_backend_get_info, index, &info);
    if (davit_error_code(error) == DAVIT_ERROR_OUT_OF_RANGE) {
      davit_error_free(error);
      return found;
    }
    check(error);
    found.append(info);
  }
}

void define_descriptions(nb::module_ &module) {
  using Backend = davit_backend_info;
  nb::class_<Backend>(module, "BackendInfo", "A back end's state, and why it is unavailable.")
      .def_ro("name", &Backend::name, "Either 'cpu' or 'cuda'.")
      .def_prop_ro(
          "available", [](const Backend &b) { return b.availability == DAVIT_AVAILABLE; },
          "Whether its devices can be used.")
      .def_ro("reason", &Backend::reason, "Why it is unavailable, or else empty.")
      .def_ro("kernels", &Backend::kernels, "What its kernels were built for.")
      .def_ro("device_count", &Backend::device_count, "How many devices it has.")
      .def_ro("driver_version", &Backend::driver_version, "As 1000 * major + 10 * minor, or 0.")
      .def_ro("toolkit_version", &Backend::toolkit_version,
              "Of the toolkit that built it, as driver_version.")
      .def("__repr__", [](const Backend &b) {
        return formatted("BackendInfo(name={!r}, device_count={}, reason={!r})", b.name,
                         b.device_count, b.reason);
      });

  nb::class_<Info>(module, "DeviceInfo", "A device's properties, as in davit/device.h.")
      .def_ro("backend", &Info::backend, "Its back end's name.")
      .def_ro("id", &Info::id, "The text that names it, such as 'cuda:0'.")
      .def_ro("name", &Info::name, "The model's name.")
      .def_ro("label", &Info::label, "The name, numbered where several cards share it.")
      .def_ro("uuid", &Info::uuid, "As nvidia-smi prints it.")
      .def_ro("pci_id", &Info::pci_id, "Its address on the PCI bus.")
      .def_ro("unusable_reason", &Info::unusable_reason,
              "Why work cannot run on it now, or else empty.")
      .def_ro("total_bytes", &Info::total_bytes, "The size of its memory.")
      .def_ro("shared_bytes_per_block", &Info::shared_bytes_per_block,
              "The shared memory that a block may use.")
      .def_ro("constant_bytes", &Info::constant_bytes, "The size of its constant memory.")
      .def_ro("max_pitch_bytes", &Info::max_pitch_bytes, "The longest row of a pitched copy.")
      .def_ro("texture_alignment", &Info::texture_alignment, "Of a texture's start, in bytes.")
      .def_ro("texture_pitch_alignment", &Info::texture_pitch_alignment,
              "Of a texture's rows, in bytes.")
      .def_prop_ro(
          "max_block", [](const Info &i) { return to_tuple(i.max_block, 3); },
          "The most threads along each axis of a block.")
      .def_prop_ro(
          "max_grid", [](const Info &i) { return to_tuple(i.max_grid, 3); },
          "The most blocks along each axis of a grid.")
      .def_ro("index", &Info::index, "Its number within its back end.")
      .def_prop_ro(
          "is_gpu", [](const Info &i) { return i.is_gpu != 0; }, "False for the CPU.")
      .def_prop_ro(
          "is_claimed", [](const Info &i) { return i.is_claimed != 0; },
          "Whether Device.claim has taken it.")
      .def_prop_ro(
          "capability",
          [](const Info &i) { return tuple_of(i.capability_major, i.capability_minor); },
          "The compute capability, as (major, minor).")
      .def_ro("multiprocessors", &Info::multiprocessors, "How many it has.")
      .def_ro("clock_khz", &Info::clock_khz, "The peak clock rate.")
      .def_ro("warp_size", &Info::warp_size, "The threads in a warp.")
      .def_ro("registers_per_block", &Info::registers_per_block,
              "The 32-bit registers that a block may use.")
      .def_ro("max_threads_per_block", &Info::max_threads_per_block, "Along all axes together.")
      .def_ro("copy_engines", &Info::copy_engines, "How many copies can run beside kernels.")
      .def_prop_ro(
          "supports_managed", [](const Info &i) { return i.supports_managed != 0; },
          "Whether it has managed memory.")
      .def("__repr__", [](const Info &i) {
        return formatted("DeviceInfo(id={!r}, name={!r}, total_bytes={})", i.id, i.name,
                         i.total_bytes);
      });
}

void define_device(nb::module_ &module) {
  nb::class_<Device, Handle> device(module, "Device", "A CPU or GPU. `with device:` pushes it.");
  define_pushing(device);
  device.def_prop_ro("info", describe, "Its properties, as a DeviceInfo.")
      .def_prop_ro(
          "name", [](const Device &self) { return describe(self).name; }, "The model's name.")
      .def_prop_ro(
          "is_gpu", [](const Device &self) { return describe(self).is_gpu != 0; },
          "False for the CPU.")
      .def(
          "free_bytes",
          [](const Device &self) {
            int64_t bytes = 0;
            call(davit_device_get_free_bytes, self, &bytes);
            return bytes < 0 ? nb::none() : nb::cast(bytes);
          },
          "The free memory, or None if only a new context could tell.")
      .def(
          "attribute",
          [](const Device &self, nb::handle number) {
            int64_t value = 0;
            call(davit_device_get_attribute, self, to_int32("number", number), &value);
            return value;
          },
          "number"_a, "A driver attribute, by its CUdevice_attribute number.")
      .def(
          "can_access",
          [](const Device &self, nb::handle peer) {
            int32_t answer = 0;
            call(davit_device_can_access, self, to_device(peer), &answer);
            return answer != 0;
          },
          "peer"_a, "Whether it can reach the peer's memory directly.")
      .def(
          "claim", [](const Device &self) { call(davit_device_claim, self); },
          "Marks it as taken, so that select_device('claim') passes it over.")
      .def(
          "unclaim", [](const Device &self) { call(davit_device_unclaim, self); },
          "Lets select_device('claim') choose it again.")
      .def(
          "contexts",
          [](const Device &self) { return make_list<Context>(davit_context_list, self); },
          "The contexts that Davit has open on it, oldest first.")
      .def(
          "__eq__", [](const Device &self, const Device &other) { return self == other; },
          nb::is_operator())
      .def("__hash__", [](const Device &self) -> davit_handle { return self; })
      .def("__getstate__", [](const Device &self) { return describe(self).id; })
      .def("__setstate__",
           [](Device *self, const nb::str &id) { new (self) Device(to_device(id)); })
      .def("__str__", [](const Device &self) { return describe(self).id; })
      .def("__repr__",
           [](const Device &self) { return formatted("device('{}')", describe(self).id); });
}

} // namespace

void define_devices(nb::module_ &module) {
  define_descriptions(module);
  define_device(module);

  module.def("backends", backends, "Every back end, available or not.");
  module.def(
      "devices",
      [](nb::handle family, bool unclaimed) {
        return make_list<Device>(davit_device_list, to_text("family", family),
                                 flag(unclaimed, DAVIT_LIST_UNCLAIMED));
      },
      optional("family"), nb::kw_only(), "unclaimed"_a = false,
      "The devices, the CPU first, or those of a family: cpu, cuda, gpu or auto.");
  module.def("device", to_device, optional("device"),
             "The device that a text or object names. With none, where new tensors go.");
  module.def(
      "select_device",
      [](nb::handle by, nb::handle number, nb::handle family) {
        const davit_selection selection =
            to_choice("by", by, {"index", "fastest", "rank", "local_rank", "claim"});
        return make<Device>(davit_device_select, to_text("family", family), selection,
                            to_int64("number", number));
      },
      "by"_a, "number"_a = 0, nb::kw_only(), optional("family"),
      "Chooses a device by index, speed, rank modulo the count, or the first unclaimed.");
  module.def(
      "default_device",
      [] {
        Device device;
        call(davit_device_get_default, device.out(), nullptr);
        return device;
      },
      "The device that is used when nothing names another.");
  module.def(
      "default_device_reason",
      [] {
        Device device;
        const char *reason = nullptr;
        call(davit_device_get_default, device.out(), &reason);
        return reason;
      },
      "Why that is the default; after a fall-back, why no GPU would do.");
  module.def(
      "set_default_device",
      [](nb::handle device) {
        call(davit_device_set_default, device.is_none() ? Device() : to_device(device));
      },
      "device"_a.none(), "Sets the default for the process. None clears it.");
}

} // namespace davit::python
