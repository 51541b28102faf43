#include "support.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void (*next_misuse)(void);
static FILE *complaints;

static void commit_misuse(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  dup2(fileno(complaints), STDERR_FILENO);
  next_misuse();
}

void assert_aborts(void (*misuse)(void), const char *complaint) {
  next_misuse = misuse;
  complaints = tmpfile();
  assert_non_null(complaints);
  const int status = status_of_child(commit_misuse);
  char text[512] = "";
  assert_true(pread(fileno(complaints), text, sizeof text - 1, 0) >= 0);
  fclose(complaints);
  assert_contains(text, complaint);
  assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

const char *formula_around(const char *before, const char *body) {
  static char text[4096];
  const int length = snprintf(
      text, sizeof text,
      "// Davit formula\n.version 8.0\n.target sm_80\n.address_size 64\n%s\n"
      ".visible .entry sample(.param .align 8 .b8 arguments[8]) .maxntid 128 {\n"
      ".reg .pred %%p<8>; .reg .b16 %%h<8>; .reg .b32 %%r<8>, %%t; .reg .b64 %%d<8>, %%at;\n"
      "ld.param.u64 %%at, [arguments];\nmov.u32 %%t, %%tid.x;\n%s\n}\n",
      before, body);
  assert_true(length < COUNT_OF(text));
  return text;
}

void *load_module(const void *image) {
  int (*load)(void **, const void *, unsigned, int *, void **) = NULL;
  require_driver_function("cuModuleLoadDataEx", 2010, (void *)&load);
  void *module = NULL;
  assert_int_equal(load(&module, image, 0, NULL, NULL), 0);
  return module;
}

void unload_module(void *module) {
  int (*unload)(void *) = NULL;
  require_driver_function("cuModuleUnload", 2000, (void *)&unload);
  assert_int_equal(unload(module), 0);
}

int launch_sample(void *module, unsigned blocks, unsigned threads, void *stream, void *arguments) {
  int (*get_function)(void **, void *, const char *) = NULL;
  int (*launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                void *, void **, void **) = NULL;
  require_driver_function("cuModuleGetFunction", 2000, (void *)&get_function);
  require_driver_function("cuLaunchKernel", 4000, (void *)&launch);
  void *kernel = NULL;
  assert_int_equal(get_function(&kernel, module, "sample"), 0);
  return launch(kernel, blocks, 1, 1, threads, 1, 1, 0, stream, &arguments, NULL);
}
