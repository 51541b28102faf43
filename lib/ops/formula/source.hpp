// A formula's text, and messages that point into it.
#pragma once

#include "core/base/error.hpp"

#include <span>

namespace davit::formula {

// Bytes from the start of the text.
using Place = uint32_t;

// Takes one character off the front. Bytes that are not UTF-8 give `no_character`, one by one.
inline constexpr char32_t no_character = 0xFFFFFFFF;
char32_t take_character(std::string_view &bytes) noexcept;

// "line 2, column 5: message", and below that the line with a caret.
std::string located(std::string_view source, Place place, std::string_view message);
// The message alone, if located() made the text.
std::string without_place(std::string_view words);

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse_at(std::string_view source, Place place,
                                                      const Parts &...parts) {
  throw Error(DAVIT_ERROR_INVALID_ARGUMENT, located(source, place, text(parts...)));
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse_limit_at(std::string_view source, Place place,
                                                            const Parts &...parts) {
  throw Error(DAVIT_ERROR_LIMIT, located(source, place, text(parts...)));
}

// A name in quotes. Unlike quoted(), this keeps letters that are not ASCII.
std::string named(std::string_view name);
// "; did you mean "exp"?", or nothing if no candidate is near.
std::string suggestion(std::string_view name, std::span<const std::string_view> candidates);

} // namespace davit::formula
