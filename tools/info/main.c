/* davit-info: the devices that Davit can use here, or why there is no GPU among them. */
#include "survey.h"

#include <stdio.h>
#include <string.h>

enum { STATUS_OK = 0, STATUS_FAILED = 1, STATUS_USAGE = 2 };

static const char usage[] =
    "Usage: davit-info [--json] [--check]\n"
    "Lists the devices that Davit can use, and says why a back end is unavailable.\n"
    "\n"
    "  --json     print every property, as JSON\n"
    "  --check    also run a short self-test on each device\n"
    "  --version  print the library's version\n"
    "  --help     print this\n"
    "\n"
    "The exit status is 0 even with no GPU; 1 if a check fails, DAVIT_DEVICE names no\n"
    "device or the devices cannot be listed; and 2 for an unknown option.\n";

static int report(bool as_json, bool with_check) {
  static survey found;
  bool ok = survey_take(&found);
  if (ok) {
    if (with_check) ok = survey_check(&found);
    (as_json ? survey_print_json : survey_print_table)(&found);
  }
  ok = ok && found.default_id;
  survey_free(&found);
  return ok ? STATUS_OK : STATUS_FAILED;
}

static int run(int count, char **arguments) {
  bool as_json = false;
  bool with_check = false;
  for (int i = 1; i < count; ++i) {
    const char *option = arguments[i];
    if (strcmp(option, "--json") == 0) {
      as_json = true;
    } else if (strcmp(option, "--check") == 0) {
      with_check = true;
    } else if (strcmp(option, "--version") == 0) {
      puts(davit_version_text());
      return STATUS_OK;
    } else if (strcmp(option, "--help") == 0 || strcmp(option, "-h") == 0) {
      fputs(usage, stdout);
      return STATUS_OK;
    } else {
      fprintf(stderr, "davit-info: unknown option '%s'\n%s", option, usage);
      return STATUS_USAGE;
    }
  }
  return report(as_json, with_check);
}

int main(int count, char **arguments) {
  const int status = run(count, arguments);
  if (fflush(stdout) == 0 && !ferror(stdout)) return status;
  fputs("davit-info: the output could not be written\n", stderr);
  return STATUS_FAILED;
}
