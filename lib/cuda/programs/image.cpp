#include "cuda/programs/image.hpp"

#include "core/error.hpp"

#include <bit>
#include <cstdint>
#include <cstring>

namespace davit::cuda {
namespace {

// Reads a binary image, and refuses one that ends before something that it describes.
struct Reader {
  std::string_view image;
  const char *kind;

  void require(uint64_t offset, uint64_t bytes) const {
    if (offset > image.size() || bytes > image.size() - offset)
      fail(DAVIT_ERROR_INVALID_ARGUMENT, "the ", kind, " is cut short: it has ", image.size(),
           " bytes, but describes ", bytes, " at offset ", offset);
  }

  template <class Number>
  uint64_t at(uint64_t offset) const {
    Number number = 0;
    require(offset, sizeof number);
    std::memcpy(&number, image.data() + offset, sizeof number);
    return number;
  }
};

// The offsets are those of a 64-bit ELF header and its section headers.
void require_whole_cubin(const Reader &cubin) {
  constexpr uint64_t cuda_machine = 190;
  constexpr uint64_t program_bits = 1;
  constexpr uint64_t string_table = 3;
  if (cubin.at<uint16_t>(18) != cuda_machine)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, "the image is an ELF file for another processor, not a ",
         "cubin; compile with nvcc -cubin, -fatbin or -ptx");
  cubin.require(cubin.at<uint64_t>(32), cubin.at<uint16_t>(54) * cubin.at<uint16_t>(56));
  const uint64_t table = cubin.at<uint64_t>(40);
  const uint64_t step = cubin.at<uint16_t>(58);
  const uint64_t table_bytes = step * cubin.at<uint16_t>(60);
  cubin.require(table, table_bytes);
  for (uint64_t section = table; section < table + table_bytes; section += step) {
    const uint64_t type = cubin.at<uint32_t>(section + 4);
    // Code, symbols and strings. Some of the other types take no room in the file.
    if (type >= program_bits && type <= string_table)
      cubin.require(cubin.at<uint64_t>(section + 24), cubin.at<uint64_t>(section + 32));
  }
}

// The length of the UTF-8 character that the text starts with, or 0.
size_t character_length(std::string_view words) noexcept {
  const auto lead = static_cast<uint8_t>(words[0]);
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > words.size()) return 0;
  uint32_t point = lead & (0x7FU >> length);
  for (const char next : words.substr(1, length - 1)) {
    if (std::countl_one(static_cast<uint8_t>(next)) != 1) return 0;
    point = point << 6U | (static_cast<uint8_t>(next) & 0x3FU);
  }
  const size_t shortest = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  const bool is_surrogate = point >= 0xD800 && point < 0xE000;
  return length == shortest && !is_surrogate && point <= 0x10FFFF ? length : 0;
}

} // namespace

void require_whole_image(std::string_view image) {
  if (image.starts_with("\177ELF")) {
    require_whole_cubin({image, "cubin"});
  } else if (image.starts_with("\x50\xED\x55\xBA")) {
    const Reader fatbin{image, "fatbin"};
    fatbin.require(fatbin.at<uint16_t>(6), fatbin.at<uint64_t>(8));
  } else if (image.substr(0, image.find('\0')).find(".version") == std::string_view::npos) {
    fail(DAVIT_ERROR_INVALID_ARGUMENT, "the image (", image.size(), " bytes, starting ",
         quoted(image.substr(0, 16)), ") is not PTX, a cubin or a fatbin",
         image.find("__global__") != std::string_view::npos
             ? "; CUDA C++ must be compiled, not loaded"
             : "");
  }
}

std::string printable(std::string_view words) {
  words = words.substr(0, words.find('\0'));
  words = words.substr(0, words.find_last_not_of(" \t\r\n") + 1);
  std::string result;
  while (!words.empty()) {
    const size_t length = character_length(words);
    result += length > 0 ? words.substr(0, length) : "?";
    words.remove_prefix(length > 0 ? length : 1);
  }
  return result;
}

} // namespace davit::cuda
