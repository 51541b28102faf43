#include "targets.hpp"

namespace fuzz {
namespace {

// 0 if there is none.
davit_device find(const std::string &text) {
  davit_device device = 0;
  const bool is_refused = !refusal(davit_device_find(text.c_str(), &device)).empty();
  REQUIRE(is_refused == (device == 0));
  return device;
}

std::string shouted(const char *text) {
  std::string loud = " \t";
  for (; *text != '\0'; ++text)
    loud += *text >= 'a' && *text <= 'z' ? static_cast<char>(*text - 'a' + 'A') : *text;
  return loud + "\n";
}

void try_as_family(const std::string &text) {
  int64_t count = -1;
  davit_device first = 0;
  davit_device selected = 0;
  refusal(davit_device_list(text.c_str(), 0, &first, 1, &count));
  refusal(davit_device_select(text.c_str(), DAVIT_SELECT_INDEX, 0, &selected));
  REQUIRE(selected == 0 || count > 0);
}

void try_as_dtype(const std::string &text) {
  davit_dtype dtype = 0;
  const char *name = nullptr;
  if (!refusal(davit_dtype_parse(text.c_str(), &dtype)).empty()) return;
  require_ok(davit_dtype_get_name(dtype, &name));
  REQUIRE(shouted(text.c_str()).find(shouted(name).substr(2, std::string_view(name).size())) !=
          std::string::npos);
}

} // namespace

bool device_text(Input &input) {
  davit_device_info info{};
  info.struct_size = sizeof info;
  require_ok(davit_device_get_info(Arena::pick(input).device, &info));
  std::string text = input.text({"cpu", "cuda", "gpu", "auto", ":", "0", "1", "-", " ", "%n\"",
                                 "9223372036854775808", "float", "32", "x", info.id, info.name,
                                 info.label, info.uuid, info.pci_id});
  if (input.one_in(4)) input.damage(text);
  try_as_family(text);
  try_as_dtype(text);

  const davit_device device = find(text);
  REQUIRE(find(shouted(text.c_str())) == device);
  if (device == 0) return false;
  require_ok(davit_device_get_info(device, &info));
  REQUIRE(find(info.id) == device && find(info.label) == device);
  return true;
}

} // namespace fuzz
