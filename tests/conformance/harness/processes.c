/* Runs a test in a new copy of this program. */
#include "foreign.h"
#include "internal.h"

#include <stdio.h>
#include <string.h>

static bool starts_with(const char *line, const char *start) {
  return strncmp(line, start, strlen(start)) == 0;
}

/* Of a line with "name # SKIP reason". cmocka adds a "# SKIP" of its own: version 2 at the end, and
 * version 1 before the name. NULL for a pass.
 */
static const char *reason_in(char *line, const char *name) {
  static const char mark[] = " # SKIP ";
  char *named = strstr(line, name);
  char *reason = named ? strstr(named, mark) : NULL;
  if (!reason) return NULL;
  reason += strlen(mark);
  char *end = strstr(reason, " # SKIP");
  if (end) *end = '\0';
  return reason;
}

void run_in_fresh_process(const char *name) {
  static char output[16384];
  /* The tool would not watch the child, whose first use of a GPU would then hang. */
  skip_under_gpu_tool();
  const int status = run_this_program(FRESH_PROCESS_OPTION, name, output, sizeof output);
  const bool passed = status == 0 && strstr(output, "\nok 1 ");
  const char *skip_reason = NULL;
  char *rest = NULL;
  for (char *line = strtok_r(output, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    if (!passed) {
      printf("# child: %s\n", line);
    } else if (starts_with(line, "ok 1 ")) {
      skip_reason = reason_in(line, name);
    } else if (starts_with(line, "# note")) {
      puts(line);
    } else if (!starts_with(line, "# ") && !starts_with(line, "TAP ") &&
               !starts_with(line, "1..")) {
      fail_msg("Davit must print nothing, but the process wrote: %s", line);
    }
  }
  if (!passed) fail_msg("the process ended with wait status %d", status);
  if (skip_reason) skip_because(skip_reason);
}
