#include "scopes.hpp"

#include <algorithm>

namespace ptx {

void Scopes::close() {
  const Block block = std::move(blocks_.back());
  blocks_.pop_back();
  for (const auto &[name, step] : block.branches) {
    if (const auto label = block.labels.find(name); label != block.labels.end())
      program_.steps[step].target = label->second;
    else if (!blocks_.empty())
      blocks_.back().branches.emplace_back(name, step);
    else
      fail_undefined(name, step);
  }
}

void Scopes::finish() {
  close();
  for (const auto &[name, called] : functions) {
    for (const u32 step : called.calls) {
      if (!called.start) fail_undefined(name, step);
      program_.steps[step].target = *called.start;
    }
  }
}

void Scopes::fail_undefined(std::string_view name, u32 step) const {
  throw Failure(describe_line(program_.text, program_.steps[step].line) + ": " + std::string(name) +
                " is not defined");
}

void Scopes::add(std::string_view name, Meaning meaning) {
  if (!blocks_.back().names.emplace(name, meaning).second)
    tokens_.fail(std::string(name) + " is declared twice");
}

void Scopes::add_registers(std::string_view name, unsigned bits, std::optional<u64> count) {
  if (!count) return add(name, {{}, program_.new_slot(bits)});
  if (!blocks_.back().numbered.emplace(name, Registers{bits, *count}).second)
    tokens_.fail(std::string(name) + " is declared twice");
}

void Scopes::add_label(std::string_view name) {
  if (!blocks_.back().labels.emplace(name, static_cast<u32>(program_.steps.size())).second)
    tokens_.fail(std::string(name) + " is declared twice");
}

Meaning Scopes::find(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
    if (const auto found = block->names.find(name); found != block->names.end()) {
      const auto variable = found->second.variable;
      if (variable && program_.variables[*variable].space == Space::shared &&
          std::ranges::count(shared_used, *variable) == 0)
        shared_used.push_back(*variable);
      return found->second;
    }
    // Most numbered registers are never used, so each gets its slot when it is first named.
    const auto family = block->numbered.find(stem);
    if (family == block->numbered.end()) continue;
    const auto number = literal(name.substr(stem.size()), false, u64_type);
    if (number && *number < family->second.count)
      return block->names[name] = {{}, program_.new_slot(family->second.bits)};
  }
  tokens_.fail(std::string(name) + " is not declared");
}

void Scopes::aim_at_label(std::string_view name) {
  blocks_.back().branches.emplace_back(name, static_cast<u32>(program_.steps.size() - 1));
}

} // namespace ptx
