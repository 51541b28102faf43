/* The survey as JSON. Keys are the names of the C structs' fields. */
#include "survey.h"

#include <inttypes.h>
#include <stdio.h>

static int depth;
static bool is_first = true;

/* The length of the well-formed UTF-8 sequence of several bytes that starts here, or 0. */
static int sequence_length(const unsigned char *at) {
  if (at[0] < 0xc2 || at[0] > 0xf4) return 0;
  const int length = 2 + (at[0] >= 0xe0) + (at[0] >= 0xf0);
  uint32_t point = at[0] & (0x7fU >> length);
  for (int i = 1; i < length; ++i) {
    if ((at[i] & 0xc0) != 0x80) return 0;
    point = point << 6 | (at[i] & 0x3fU);
  }
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = point >= 0xd800 && point <= 0xdfff;
  return point < least[length] || point > 0x10ffff || is_surrogate ? 0 : length;
}

/* A driver's names, and the paths in its errors, may hold any bytes. */
static void print_string(const char *text) {
  putchar('"');
  for (const unsigned char *at = (const unsigned char *)text; *at;) {
    const int length = sequence_length(at);
    if (length > 0)
      fwrite(at, 1, (size_t)length, stdout);
    else if (*at == '"' || *at == '\\')
      printf("\\%c", *at);
    else if (*at < ' ' || *at > 0x7f)
      printf("\\u%04x", *at > 0x7f ? 0xfffdU : *at);
    else
      putchar(*at);
    at += length > 0 ? length : 1;
  }
  putchar('"');
}

/* `key` is NULL inside an array. */
static void begin_value(const char *key) {
  if (depth > 0) printf("%s\n%*s", is_first ? "" : ",", 2 * depth, "");
  if (key) printf("\"%s\": ", key);
  is_first = false;
}

static void open_with(const char *key, char bracket) {
  begin_value(key);
  putchar(bracket);
  ++depth;
  is_first = true;
}

static void close_with(char bracket) {
  --depth;
  printf("\n%*s%c", 2 * depth, "", bracket);
  is_first = false;
}

static void put_word(const char *key, const char *word) {
  begin_value(key);
  fputs(word, stdout);
}

static void put_text(const char *key, const char *text) {
  put_word(key, text ? "" : "null");
  if (text) print_string(text);
}

static void put_number(const char *key, int64_t number) {
  begin_value(key);
  printf("%" PRId64, number);
}

static void put_flag(const char *key, bool flag) { put_word(key, flag ? "true" : "false"); }

static void put_triple(const char *key, const int64_t *numbers) {
  begin_value(key);
  printf("[%" PRId64 ", %" PRId64 ", %" PRId64 "]", numbers[0], numbers[1], numbers[2]);
}

#define FIELD(put, name) put(#name, info->name)

static const char *availability_name(davit_availability availability) {
  switch (availability) {
  case DAVIT_AVAILABLE: return "available";
  case DAVIT_UNAVAILABLE_NOT_BUILT: return "not_built";
  case DAVIT_UNAVAILABLE_NO_DRIVER: return "no_driver";
  case DAVIT_UNAVAILABLE_STUB_DRIVER: return "stub_driver";
  case DAVIT_UNAVAILABLE_DRIVER_TOO_OLD: return "driver_too_old";
  case DAVIT_UNAVAILABLE_NO_DEVICE: return "no_device";
  case DAVIT_UNAVAILABLE_FORKED: return "forked";
  case DAVIT_UNAVAILABLE_DRIVER_FAILED: return "driver_failed";
  default: return "unknown";
  }
}

static void put_backend(const davit_backend_info *info) {
  open_with(NULL, '{');
  FIELD(put_text, name);
  put_text("availability", availability_name(info->availability));
  FIELD(put_text, reason);
  FIELD(put_text, kernels);
  FIELD(put_number, device_count);
  FIELD(put_number, driver_version);
  FIELD(put_number, toolkit_version);
  close_with('}');
}

static void put_properties(const davit_device_info *info) {
  FIELD(put_text, id);
  FIELD(put_text, backend);
  FIELD(put_number, index);
  FIELD(put_text, name);
  FIELD(put_text, label);
  FIELD(put_text, uuid);
  FIELD(put_text, pci_id);
  FIELD(put_text, unusable_reason);
  FIELD(put_flag, is_gpu);
  FIELD(put_flag, supports_managed);
  FIELD(put_number, capability_major);
  FIELD(put_number, capability_minor);
  FIELD(put_number, multiprocessors);
  FIELD(put_number, clock_khz);
  FIELD(put_number, warp_size);
  FIELD(put_number, registers_per_block);
  FIELD(put_number, max_threads_per_block);
  FIELD(put_triple, max_block);
  FIELD(put_triple, max_grid);
  FIELD(put_number, copy_engines);
  FIELD(put_number, shared_bytes_per_block);
  FIELD(put_number, constant_bytes);
  FIELD(put_number, max_pitch_bytes);
  FIELD(put_number, texture_alignment);
  FIELD(put_number, texture_pitch_alignment);
  FIELD(put_number, total_bytes);
}

static void put_device(const surveyed_device *device, bool was_checked) {
  open_with(NULL, '{');
  put_properties(&device->info);
  if (device->free_bytes < 0)
    put_word("free_bytes", "null");
  else
    put_number("free_bytes", device->free_bytes);
  if (was_checked) {
    put_flag("check_passed", !device->check_problem[0]);
    put_text("check_problem", device->check_problem);
  }
  close_with('}');
}

void survey_print_json(const survey *found) {
  open_with(NULL, '{');
  put_text("version", davit_version_text());
  put_text("default_device", found->default_id);
  put_text("default_reason", found->default_reason);
  open_with("backends", '[');
  for (int i = 0; i < found->backend_count; ++i) put_backend(&found->backends[i]);
  close_with(']');
  open_with("devices", '[');
  for (int64_t i = 0; i < found->device_count; ++i)
    put_device(&found->devices[i], found->was_checked);
  close_with(']');
  close_with('}');
  putchar('\n');
}
