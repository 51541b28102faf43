#include "cuda/programs/nvrtc.hpp"

#include "core/base/log.hpp"
#include "cuda/backend.hpp"
#include "cuda/locations.hpp"
#include "cuda/programs/image.hpp"
#include "platform/files.hpp"
#include "platform/mutex.hpp"
#include "platform/shared_library.hpp"

#include <algorithm>
#include <map>
#include <memory>

namespace davit::cuda {
namespace {

constexpr int oldest_major = 12;
constexpr int newest_major = 13;
constexpr const char *variable = "DAVIT_NVRTC";

// The name of the first one that is missing, or null.
const char *resolve_symbols(Nvrtc &calls, void *library) {
  const char *missing = nullptr;
  const auto resolve = [&]<class Call>(Call &call, const char *name) {
    call = reinterpret_cast<Call>(platform::find_symbol(library, name));
    if (call == nullptr && missing == nullptr) missing = name;
  };
#define DAVIT_RESOLVE(name, parameters) resolve(calls.name, #name);
  DAVIT_NVRTC_SYMBOLS(DAVIT_RESOLVE)
#undef DAVIT_RESOLVE
  resolve(calls.nvrtcGetErrorString, "nvrtcGetErrorString");
  return missing;
}

// Null on failure, with the reason in `failure`.
std::unique_ptr<Nvrtc> open(const std::string &file, std::string &failure) {
  void *library = platform::open_library(file.c_str(), failure);
  if (library == nullptr) return nullptr;
  auto found = std::make_unique<Nvrtc>();
  if (const char *missing = resolve_symbols(*found, library)) {
    failure = text("it lacks ", missing);
    return nullptr;
  }
  int major = 0;
  int minor = 0;
  int count = 0;
  DAVIT_NVRTC(*found, nvrtcVersion, &major, &minor);
  found->title = text("NVRTC ", major, ".", minor);
  if (major < oldest_major) {
    failure = text("it is ", found->title);
    return nullptr;
  }
  DAVIT_NVRTC(*found, nvrtcGetNumSupportedArchs, &count);
  found->architectures.resize(count);
  DAVIT_NVRTC(*found, nvrtcGetSupportedArchs, found->architectures.data());

  // NVRTC asks the loader for this by name, which works off the loader's path once it is loaded.
  const std::string folder =
      platform::folder_of_library(reinterpret_cast<const void *>(found->nvrtcVersion));
  const std::string builtins = text(folder, "/", nvrtc_builtins_library(major, minor));
  platform::open_library(builtins.c_str(), failure);
  // The library is in lib or bin, or in bin/x64.
  for (const std::string &include : {folder + "/../include", folder + "/../../include"})
    if (found->include_folders.empty() && platform::is_file(include + "/cuda_fp16.h"))
      found->include_folders = {include, include + "/cccl"};
  log(DAVIT_LOG_INFO, "opened ", found->title, " in ", folder);
  return found;
}

// Each file is opened once, and stays open. The caller holds the lock of the search.
const Nvrtc *open_once(const std::string &file, std::string &failure) {
  static auto &opened = *new std::map<std::string, std::unique_ptr<Nvrtc>>;
  std::unique_ptr<Nvrtc> &found = opened[file];
  if (!found) found = open(file, failure);
  return found.get();
}

bool supports(const Nvrtc &compiler, int capability) noexcept {
  return !compiler.architectures.empty() && compiler.architectures.front() <= capability;
}

const Nvrtc &search(int capability) {
  std::string failure;
  if (const std::string named = platform::trusted_variable(variable); !named.empty()) {
    if (const Nvrtc *found = open_once(named, failure)) return *found;
    fail(DAVIT_ERROR_UNAVAILABLE, variable, " is ", quoted(named), ", but must name NVRTC ",
         oldest_major, " or later: ", printable(failure));
  }

  // A driver cannot load the code of a later major version.
  const int newest = std::min(newest_major, backend().info().driver_version / 1000);
  const std::vector<std::string> folders = toolkit_folders();
  std::string names;
  std::string unusable;
  const Nvrtc *too_new = nullptr;
  for (int major = newest; major >= oldest_major; --major) {
    const std::string name = nvrtc_library(major);
    names += text(names.empty() ? "" : " or ", name);
    std::vector<std::string> files{name};
    for (const std::string &folder : folders)
      if (std::string file = text(folder, "/", name); platform::is_file(file))
        files.push_back(std::move(file));
    for (const std::string &file : files) {
      const Nvrtc *found = open_once(file, failure);
      if (found != nullptr && supports(*found, capability)) return *found;
      if (found != nullptr)
        too_new = found;
      else if (file != name)
        unusable += text("; ", file, " cannot be used: ", failure);
    }
  }
  if (too_new != nullptr) return *too_new;
  std::string places = "the loader's path";
  for (const std::string &folder : folders) places += text(", ", folder);
  fail(DAVIT_ERROR_UNAVAILABLE, "compiling needs NVRTC, but there is no ", names, " in ",
       printable(places + unusable), "; install it, as from PyPI's nvidia-cuda-nvrtc, set ",
       variable, " to its file or CUDA_HOME to its toolkit, or load code that nvcc has compiled");
}

} // namespace

void Nvrtc::check(int result, const char *function) const {
  constexpr int out_of_memory = 1;
  if (result != 0)
    fail(result == out_of_memory ? DAVIT_ERROR_OUT_OF_MEMORY : DAVIT_ERROR_DRIVER, function,
         " failed with ", nvrtcGetErrorString(result));
}

const Nvrtc &nvrtc_for(int capability) {
  static constinit platform::Mutex searching;
  const std::lock_guard lock(searching);
  static auto &chosen = *new std::map<int, const Nvrtc *>;
  const Nvrtc *&found = chosen[capability];
  if (found == nullptr || !supports(*found, capability)) found = &search(capability);
  return *found;
}

} // namespace davit::cuda
