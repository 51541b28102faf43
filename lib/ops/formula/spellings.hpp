// What people type who know NumPy or PyTorch: other names for ours, and advice on those that
// formulas lack.
#pragma once

#include <string_view>

namespace davit::formula {

// These two give the name itself if it stands for no other.
std::string_view own_function_name(std::string_view name);
// `function` is an own name. Only for a keyword that the function does not have.
std::string_view own_keyword(std::string_view function, std::string_view keyword);

// What to write in place of a function, or "".
std::string_view advice_on_function(std::string_view name);
// The same for one of Python's keywords that formulas take for a plain name.
std::string_view advice_on_word(std::string_view word);

} // namespace davit::formula
