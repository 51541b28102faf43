/* All that davit-info finds out, gathered before any of it is printed. */
#ifndef DAVIT_INFO_SURVEY_H
#define DAVIT_INFO_SURVEY_H

#include <davit/davit.h>

#include <stdbool.h>

enum { MAX_BACKENDS = 8, MAX_PROBLEM = 1024 };

typedef struct surveyed_device {
  davit_device handle;
  davit_device_info info;
  /* -1 if unknown. */
  int64_t free_bytes;
  /* Why the self-test failed, or "". */
  char check_problem[MAX_PROBLEM];
} surveyed_device;

typedef struct survey {
  davit_backend_info backends[MAX_BACKENDS];
  int backend_count;
  surveyed_device *devices;
  int64_t device_count;
  /* NULL if there is none, as when DAVIT_DEVICE names no device. */
  const char *default_id;
  char default_reason[MAX_PROBLEM];
  bool was_checked;
} survey;

/* Starts no context. On failure says why on stderr. Either way, pass it to survey_free. */
bool survey_take(survey *found);
void survey_free(survey *found);

/* Runs the self-test on every device, and tells whether all passed. */
bool survey_check(survey *found);

void survey_print_table(const survey *found);
void survey_print_json(const survey *found);

#endif
