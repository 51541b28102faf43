/* What the tests need of the system, defined in posix.c and in windows.c. */
#ifndef DAVIT_TESTS_SYSTEM_H
#define DAVIT_TESTS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32)
#define DRIVER_FILE "nvcuda.dll"
#define NO_SUCH_FILE "error 3"
#define WEXITSTATUS(status) (status)
int setenv(const char *name, const char *value, int overwrite);
int unsetenv(const char *name);
int fegetexcept(void);
int feenableexcept(int exceptions);
/* Takes back the folder that the harness gave to AddDllDirectory. */
void forget_driver_folder(void);
#else
#include <sys/wait.h>
#define DRIVER_FILE "libcuda.so.1"
#define NO_SUCH_FILE "No such file"
#endif

/* The address of one of the driver's own symbols, or NULL. Loads the driver. */
void *driver_symbol(const char *name);
bool is_driver_loaded(void);

void keep_to_one_core(void);
/* No traps, round to nearest, subnormals kept. */
void reset_floats(void);

/* Runs `body` in a forked child, which then exits with 0, and gives its wait status. An assertion
 * that fails there reports itself and gives another status, as does a hang. Only for a test in a
 * fresh process, since that child goes on to finish cmocka's run. Skips the test on Windows.
 */
int status_of_child(void (*body)(void));

/* The rest is for the harness itself. */

void prepare_process(void);
void *allocate_aligned(size_t alignment, size_t bytes);
void free_aligned(void *memory);
/* Runs this program again with two arguments. Gives its wait status, and the start of all that it
 * wrote as a string.
 */
int run_this_program(const char *first, const char *second, char *output, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
