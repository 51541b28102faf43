#include "ops/formula/spellings.hpp"

#include <span>

namespace davit::formula {
namespace {

struct Entry {
  // Separated by spaces.
  std::string_view names;
  std::string_view meaning;
};

constexpr Entry functions[] = {
    {"arcsin", "asin"},     {"arccos", "acos"},     {"arctan", "atan"},       {"arctan2", "atan2"},
    {"power", "pow"},       {"mod remainder", "%"}, {"absolute fabs", "abs"}, {"clamp", "clip"},
    {"logical_and", "and"}, {"logical_or", "or"},   {"logical_not", "not"},   {"rint", "round"},
    {"amax", "max"},        {"amin", "min"},
};

constexpr Entry keywords[] = {
    {"dim", "axis"},      {"keepdim", "keepdims"}, {"lam", "rate"},
    {"min a_min", "low"}, {"max a_max", "high"},   {"loc", "mean"},
};

constexpr Entry absent_functions[] = {
    {"ln", "write log(x)"},
    {"square sqr", "write x ** 2"},
    {"float double", "write float32(x) or float64(x)"},
    {"int", "write int32(x) or int64(x)"},
    {"xor", "write bitwise_xor(a, b)"},
    {"rand random", "write uniform(rng)"},
    {"randn standard_normal", "write normal(rng)"},
    {"choice", "write x[integers(rng, 0, n)] or x[categorical(rng, weights)]"},
    {"take", "write x[i], with one coordinate for each axis"},
    {"arange", "write index(axis)"},
    {"range", "write index(axis), or for k in range(n) { ... }"},
    {"len size shape", "pass the extent as a number"},
    {"dot inner", "write sum(a * b)"},
    {"prod", "write exp(sum(log(x))), if x is positive"},
    {"sigmoid expit", "write 1 / (1 + exp(-x))"},
    {"logaddexp", "write maximum(a, b) + log1p(exp(-abs(a - b)))"},
    {"ndtr", "write erfc(-x / sqrt(2)) / 2"},
    {"ndtri", "write sqrt(2) * erfinv(2 * p - 1)"},
    {"asinh arcsinh", "write sign(x) * log1p(abs(x) + x * x / (1 + hypot(1, x)))"},
    {"acosh arccosh", "write log(x + sqrt(x * x - 1))"},
    {"atanh arctanh", "write (log1p(x) - log1p(-x)) / 2"},
    {"sobol dirichlet", "draw it beforehand, and pass the tensor"},
    {"median quantile percentile sort argsort cumsum cumprod matmul",
     "formulas have no sorts, scans or matrix products"},
};

constexpr Entry words[] = {
    {"return", "the last statement gives the result, with no \"return\""},
    {"while", "the only loop is for k in range(n) { ... }"},
    {"break continue",
     "every element takes all turns, so hold a value with where(is_done, old, new)"},
    {"def lambda", "a formula defines no functions"},
    {"mod", "write a % b"},
    {"div", "write a // b"},
    {"is", "compare with =="},
};

std::string_view meaning_in(std::span<const Entry> entries, std::string_view name,
                            std::string_view otherwise) {
  for (const auto &[names, meaning] : entries)
    for (size_t start = 0; start < names.size();) {
      const std::string_view one = names.substr(start, names.find(' ', start) - start);
      if (one == name) return meaning;
      start += one.size() + 1;
    }
  return otherwise;
}

} // namespace

std::string_view own_function_name(std::string_view name) {
  return meaning_in(functions, name, name);
}

std::string_view own_keyword(std::string_view function, std::string_view keyword) {
  if (function == "gamma" && keyword == "shape") return "a";
  if (function.ends_with("normal") && keyword == "scale") return "std";
  return meaning_in(keywords, keyword, keyword);
}

std::string_view advice_on_function(std::string_view name) {
  return meaning_in(absent_functions, name, "");
}

std::string_view advice_on_word(std::string_view word) { return meaning_in(words, word, ""); }

} // namespace davit::formula
