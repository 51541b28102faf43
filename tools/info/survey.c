#include "survey.h"

#include <stdio.h>
#include <stdlib.h>

static bool succeeded(davit_error *error) {
  if (!error) return true;
  fprintf(stderr, "davit-info: %s\n", davit_error_message(error));
  davit_error_free(error);
  return false;
}

static bool find_backends(survey *found) {
  for (; found->backend_count < MAX_BACKENDS; ++found->backend_count) {
    davit_backend_info *info = &found->backends[found->backend_count];
    info->struct_size = sizeof *info;
    davit_error *error = davit_backend_get_info(found->backend_count, info);
    if (davit_error_code(error) == DAVIT_ERROR_OUT_OF_RANGE) {
      davit_error_free(error);
      break;
    }
    if (!succeeded(error)) return false;
  }
  return true;
}

static bool describe_device(davit_device handle, surveyed_device *device) {
  device->handle = handle;
  device->info.struct_size = sizeof device->info;
  /* A device that cannot say is still worth listing. */
  device->free_bytes = -1;
  davit_error_free(davit_device_get_free_bytes(handle, &device->free_bytes));
  return succeeded(davit_device_get_info(handle, &device->info));
}

static bool find_devices(survey *found) {
  int64_t count = 0;
  if (!succeeded(davit_device_list(NULL, 0, NULL, 0, &count))) return false;
  davit_device *handles = calloc((size_t)count, sizeof *handles);
  found->devices = calloc((size_t)count, sizeof *found->devices);
  bool ok = handles && found->devices;
  if (!ok) fputs("davit-info: out of memory\n", stderr);
  ok = ok && succeeded(davit_device_list(NULL, 0, handles, count, &found->device_count));
  for (int64_t i = 0; ok && i < count; ++i) ok = describe_device(handles[i], &found->devices[i]);
  free(handles);
  return ok;
}

static void find_default(survey *found) {
  davit_device device = 0;
  const char *reason = "";
  davit_error *error = davit_device_get_default(&device, &reason);
  snprintf(found->default_reason, sizeof found->default_reason, "%s",
           error ? davit_error_message(error) : reason);
  davit_error_free(error);
  for (int64_t i = 0; i < found->device_count; ++i)
    if (found->devices[i].handle == device) found->default_id = found->devices[i].info.id;
}

bool survey_take(survey *found) {
  *found = (survey){0};
  if (!find_backends(found) || !find_devices(found)) return false;
  find_default(found);
  return true;
}

void survey_free(survey *found) { free(found->devices); }
