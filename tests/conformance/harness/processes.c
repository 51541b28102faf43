/* Runs a test in a new copy of this program, or part of one in a forked child. */
#include "internal.h"

#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char output[16384];

static int run_child(const char *name) {
  FILE *file = tmpfile();
  assert_non_null(file);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(file), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(file), STDERR_FILENO);

  char program[4096] = "";
  assert_true(readlink("/proc/self/exe", program, sizeof program - 1) > 0);
  char option[] = FRESH_PROCESS_OPTION;
  char *arguments[] = {program, option, (char *)name, NULL};
  pid_t child = 0;
  assert_int_equal(posix_spawn(&child, program, &actions, NULL, arguments, environ), 0);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);

  assert_int_equal(fseek(file, 0, SEEK_SET), 0);
  output[fread(output, 1, sizeof output - 1, file)] = 0;
  fclose(file);
  return status;
}

static bool starts_with(const char *line, const char *start) {
  return strncmp(line, start, strlen(start)) == 0;
}

void run_in_fresh_process(const char *name) {
  const int status = run_child(name);
  const bool passed = status == 0 && strstr(output, "\nok 1 ");
  const char *skip_reason = NULL;
  char *rest = NULL;
  for (char *line = strtok_r(output, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    if (!passed) {
      printf("# child: %s\n", line);
    } else if (starts_with(line, "ok 1 ")) {
      if (strstr(line, "# SKIP")) skip_reason = strstr(line, ": ") + 2;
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

int status_of_child(void (*body)(void)) {
  fflush(stdout);
  const pid_t child = fork();
  assert_true(child >= 0);
  if (child == 0) {
    alarm(120);
    body();
    _exit(0);
  }
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  return status;
}
