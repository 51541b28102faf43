#include "core/backend/device.hpp"

#include "core/backend/backend.hpp"
#include "core/backend/passes.hpp"
#include "core/base/error.hpp"
#include "core/base/handles.hpp"

#include <algorithm>

namespace davit {

Device::Device(Backend &backend, int index)
    : backend(backend), index(index),
      id(backend.is_gpu() ? text(backend.name(), ":", index) : backend.name()),
      is_gpu_(backend.is_gpu()) {}

// A device has no slot in the handle table: its back end and its index are the handle.
davit_device Device::handle() const noexcept {
  const auto position = std::ranges::find(backends(), &backend) - backends().begin();
  return compose_handle(Kind::device, static_cast<uint32_t>(position + 1), index);
}

Device &Device::from_handle(davit_device handle, const char *name) {
  const uint32_t position = generation_of(handle) - 1;
  if (handle == compose_handle(Kind::device, position + 1, slot_of(handle)) &&
      position < backends().size()) {
    const auto devices = backends()[position]->devices();
    if (slot_of(handle) < devices.size()) return *devices[slot_of(handle)];
  }
  refuse_handle(handle, Kind::device, name);
}

std::string Device::label() const {
  const std::string_view name = properties().name;
  const auto is_twin = [&](const Device *other) { return other->properties().name == name; };
  const auto all = backend.devices();
  if (std::ranges::count_if(all, is_twin) == 1) return std::string(name);
  return text(name, " (", std::ranges::count_if(all.first(index + 1), is_twin), ")");
}

davit_device_info Device::info() const {
  davit_device_info result = properties();
  const char *reason = unusable_reason();
  result.backend = backend.name();
  result.id = id.c_str();
  result.label = interned(label());
  result.unusable_reason = reason != nullptr ? reason : "";
  result.index = index;
  result.is_gpu = is_gpu() ? 1 : 0;
  result.is_claimed = is_claimed ? 1 : 0;
  return result;
}

Device &cpu_device() { return *backends().front()->devices().front(); }

} // namespace davit
