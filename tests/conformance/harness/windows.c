#include "harness.h"

#include <fcntl.h>
#include <fenv.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>
#include <xmmintrin.h>

enum { PATH_UNITS = 4096, CHILD_MILLISECONDS = 120000 };

/* As a Delphi program would: the C runtime's copy, which getenv reads, is left as it was. */
int setenv(const char *name, const char *value, int overwrite) {
  assert_true(overwrite);
  return SetEnvironmentVariableA(name, value) ? 0 : -1;
}

int unsetenv(const char *name) {
  SetEnvironmentVariableA(name, NULL);
  return 0;
}

enum { SSE_DEFAULT = 0x1f80, SSE_MASK_SHIFT = 7, X87_DEFAULT = 0x27f };

static uint16_t x87_control(void) {
  uint16_t control = 0;
  __asm__ volatile("fnstcw %0" : "=m"(control));
  return control;
}

static void set_x87_control(uint16_t control) { __asm__ volatile("fldcw %0" : : "m"(control)); }

int fegetexcept(void) { return ~x87_control() & FE_ALL_EXCEPT; }

int feenableexcept(int exceptions) {
  const int former = fegetexcept();
  set_x87_control((uint16_t)(x87_control() & ~exceptions));
  _mm_setcsr(_mm_getcsr() & ~((unsigned)exceptions << SSE_MASK_SHIFT));
  return former;
}

void reset_floats(void) {
  __asm__ volatile("fnclex");
  set_x87_control(X87_DEFAULT);
  _mm_setcsr(SSE_DEFAULT);
}

void *driver_symbol(const char *name) {
  static HMODULE library;
  if (!library) library = LoadLibraryExA(DRIVER_FILE, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  return library ? (void *)GetProcAddress(library, name) : NULL;
}

bool is_driver_loaded(void) { return GetModuleHandleA(DRIVER_FILE) != NULL; }

void keep_to_one_core(void) {
  const DWORD_PTR core = (DWORD_PTR)1 << GetCurrentProcessorNumber();
  assert_true(SetProcessAffinityMask(GetCurrentProcess(), core));
}

int status_of_child(void (*body)(void)) {
  (void)body;
  skip_because("Windows has no fork");
}

static DLL_DIRECTORY_COOKIE driver_folder;

void forget_driver_folder(void) { assert_true(RemoveDllDirectory(driver_folder)); }

void prepare_process(void) {
  _setmode(_fileno(stdout), _O_BINARY);
  setvbuf(stdout, NULL, _IONBF, 0);
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  /* Davit takes no driver from the PATH. */
  const wchar_t *folder = _wgetenv(L"DAVIT_TEST_DRIVER_FOLDER");
  wchar_t absolute[PATH_UNITS];
  if (folder && GetFullPathNameW(folder, PATH_UNITS, absolute, NULL))
    driver_folder = AddDllDirectory(absolute);
}

void *allocate_aligned(size_t alignment, size_t bytes) { return _aligned_malloc(bytes, alignment); }

void free_aligned(void *memory) { _aligned_free(memory); }

int run_this_program(const char *first, const char *second, char *output, size_t capacity) {
  wchar_t program[PATH_UNITS];
  wchar_t command[PATH_UNITS];
  assert_true(GetModuleFileNameW(NULL, program, PATH_UNITS) > 0);
  _snwprintf(command, PATH_UNITS, L"test %hs %hs", first, second);

  /* The pipe holds all that is wanted, so it can be read once the child has ended. */
  HANDLE reading = NULL;
  HANDLE writing = NULL;
  SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
  assert_true(CreatePipe(&reading, &writing, &inherited, (DWORD)capacity));
  STARTUPINFOW start = {.cb = sizeof start,
                        .dwFlags = STARTF_USESTDHANDLES,
                        .hStdOutput = writing,
                        .hStdError = writing};
  PROCESS_INFORMATION child;
  assert_true(CreateProcessW(program, command, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child));
  CloseHandle(writing);
  if (WaitForSingleObject(child.hProcess, CHILD_MILLISECONDS) != WAIT_OBJECT_0)
    TerminateProcess(child.hProcess, WAIT_TIMEOUT);

  DWORD length = 0;
  DWORD status = 0;
  ReadFile(reading, output, (DWORD)capacity - 1, &length, NULL);
  output[length] = 0;
  assert_true(GetExitCodeProcess(child.hProcess, &status));
  CloseHandle(reading);
  CloseHandle(child.hThread);
  CloseHandle(child.hProcess);
  return (int)status;
}
