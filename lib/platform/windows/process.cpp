#include "platform/process.hpp"

#include "platform/windows/system.hpp"

// Documented, but in no header.
extern "C" BOOLEAN NTAPI RtlDllShutdownInProgress();

namespace davit::platform {

// Nothing forks here.
constinit std::atomic<uint32_t> detail::fork_generation{1};

namespace {

using ThreadEnd = void (*)(void *);
constinit std::atomic<ThreadEnd> thread_end{nullptr};
constinit std::atomic<DWORD> thread_end_slot{TLS_OUT_OF_INDEXES};

// Deleters and worker threads outlive FreeLibrary.
void stay_loaded() noexcept {
  HMODULE self = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<const wchar_t *>(&thread_end), &self);
}

[[maybe_unused]] const bool is_set_up = [] {
  stay_loaded();
  thread_end_slot = TlsAlloc();
  return true;
}();

// Runs under the loader's lock. FlsAlloc's callback will not do: it also runs at exit, and whenever
// the host deletes a fiber.
void NTAPI on_loader_event(void * /*module*/, DWORD event, void * /*reserved*/) {
  const ThreadEnd function = thread_end;
  if (event != DLL_THREAD_DETACH || function == nullptr) return;
  if (void *value = TlsGetValue(thread_end_slot)) function(value);
}

// The loader goes by the sections' names, and MinGW frees the thread-local variables from XLD on.
[[gnu::used, gnu::section(".CRT$XLB")]] const PIMAGE_TLS_CALLBACK loader_callback = on_loader_event;

} // namespace

bool are_other_threads_killed() noexcept { return RtlDllShutdownInProgress() != 0; }

int64_t thread_id() noexcept { return GetCurrentThreadId(); }

void at_thread_end(void (*function)(void *), void *value) noexcept {
  thread_end = function;
  TlsSetValue(thread_end_slot, value);
}

} // namespace davit::platform
