/* The survey, for a person to read. */
#include "survey.h"

#include <stdio.h>
#include <string.h>

enum { CELL = 320 };
enum { ID, NAME, MEMORY, FREE, CAPABILITY, PROCESSORS, PCI, UUID, COLUMNS };
typedef char table_row[COLUMNS][CELL];

static void print_version(const char *name, int32_t version) {
  if (version) printf(", %s %d.%d", name, version / 1000, version % 1000 / 10);
}

static void print_backend(const davit_backend_info *backend) {
  printf("%s: ", backend->name);
  if (backend->availability == DAVIT_AVAILABLE)
    printf("%d device%s", backend->device_count, backend->device_count == 1 ? "" : "s");
  else
    printf("unavailable");
  print_version("driver", backend->driver_version);
  print_version("toolkit", backend->toolkit_version);
  if (backend->kernels[0]) printf(", kernels %s", backend->kernels);
  printf("\n");
  if (backend->reason[0]) printf("  %s\n", backend->reason);
}

static void write_text(char *cell, const char *text) {
  snprintf(cell, CELL, "%s", text[0] ? text : "-");
}

static void write_size(char *cell, int64_t bytes) {
  if (bytes < 0)
    write_text(cell, "unknown");
  else
    snprintf(cell, CELL, "%.1f GiB", (double)bytes / (1 << 30));
}

/* Row -1 is the heading. */
static void write_row(const survey *found, int64_t index, table_row row) {
  static const char *const headings[COLUMNS] = {"Device",     "Name",       "Memory", "Free",
                                                "Capability", "Processors", "PCI",    "UUID"};
  if (index < 0) {
    for (int column = 0; column < COLUMNS; ++column) write_text(row[column], headings[column]);
    return;
  }
  const davit_device_info *info = &found->devices[index].info;
  write_text(row[ID], info->id);
  write_text(row[NAME], info->label);
  write_size(row[MEMORY], info->total_bytes);
  write_size(row[FREE], found->devices[index].free_bytes);
  write_text(row[CAPABILITY], "");
  if (info->is_gpu)
    snprintf(row[CAPABILITY], CELL, "%d.%d", info->capability_major, info->capability_minor);
  snprintf(row[PROCESSORS], CELL, "%d", info->multiprocessors);
  write_text(row[PCI], info->pci_id);
  write_text(row[UUID], info->uuid);
}

static void print_devices(const survey *found) {
  table_row row;
  int widths[COLUMNS] = {0};
  for (int64_t index = -1; index < found->device_count; ++index) {
    write_row(found, index, row);
    for (int column = 0; column < COLUMNS; ++column) {
      const int width = (int)strlen(row[column]);
      if (width > widths[column]) widths[column] = width;
    }
  }
  for (int64_t index = -1; index < found->device_count; ++index) {
    write_row(found, index, row);
    for (int column = 0; column < COLUMNS - 1; ++column)
      printf("%-*s  ", widths[column], row[column]);
    printf("%s\n", row[COLUMNS - 1]);
  }
}

void survey_print_table(const survey *found) {
  printf("Davit %s\n", davit_version_text());
  for (int i = 0; i < found->backend_count; ++i) print_backend(&found->backends[i]);
  printf("\n");
  print_devices(found);
  printf("\n");
  for (int64_t i = 0; i < found->device_count; ++i) {
    const davit_device_info *info = &found->devices[i].info;
    if (info->unusable_reason[0]) printf("%s is unusable: %s\n", info->id, info->unusable_reason);
  }
  printf("Default device: %s (%s)\n", found->default_id ? found->default_id : "none",
         found->default_reason);
  for (int64_t i = 0; found->was_checked && i < found->device_count; ++i) {
    const char *problem = found->devices[i].check_problem;
    printf("Check of %s: %s%s\n", found->devices[i].info.id, problem[0] ? "FAILED: " : "passed",
           problem);
  }
}
