#pragma once
#include <cstdlib>
#include <string>
namespace davit::cuda::formula {
inline int tuned(const char *name, int usual) {
  const char *set = std::getenv((std::string("TUNE_") + name).c_str());
  return set != nullptr ? std::atoi(set) : usual;
}
} // namespace davit::cuda::formula
