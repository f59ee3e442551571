// The boards' identities, and which of them CUDA_VISIBLE_DEVICES shows.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"

struct board boards[MAX_DEVICES];
atomic_bool board_driver_started;

static struct board *by_ordinal[MAX_DEVICES];
static int visible_count;

static void assign_ordinals(const char *list) {
  bool listed[MAX_DEVICES] = {false};
  int count = 0;
  // As in CUDA, the list ends at the first entry that is no device.
  while (list && *list) {
    char *end;
    long index = strtol(list, &end, 10);
    if (end == list || (*end && *end != ',') || index < 0 || index >= scenario.devices || listed[index]) break;
    listed[index] = true;
    by_ordinal[count++] = &boards[index];
    list = *end ? end + 1 : end;
  }
  visible_count = list ? count : scenario.devices;
  for (int i = 0; i < scenario.devices; i++) {
    if (!listed[i]) by_ordinal[count++] = &boards[i];
  }
}

void board_create_all(void) {
  for (int i = 0; i < scenario.devices; i++) {
    struct board *board = &boards[i];
    board->index = i;
    board->pci_bus = 0x1a + 0x10 * i;
    snprintf(board->name, sizeof board->name, "Stand-in GPU %d", i);
    // Bytes with the high bit set and with a leading zero catch careless hex formatting.
    for (int byte = 0; byte < 15; byte++) {
      board->uuid[byte] = 0xf0 - 0x10 * byte + byte;
      board->mig_uuid[byte] = ~board->uuid[byte];
    }
    board->uuid[15] = board->mig_uuid[15] = i;
  }
  assign_ordinals(getenv("CUDA_VISIBLE_DEVICES"));
}

int board_visible_count(void) { return visible_count; }

struct board *board_at_ordinal(int ordinal) { return by_ordinal[ordinal]; }

bool board_has_pci_address(const struct board *board, const char *address) {
  unsigned domain, bus, device;
  if (sscanf(address, "%x:%x:%x", &domain, &bus, &device) != 3) {
    domain = 0;
    if (sscanf(address, "%x:%x", &bus, &device) != 2) return false;
  }
  return domain == 0 && bus == board->pci_bus && device == 0;
}

uint64_t board_own_bytes(const struct board *board) {
  return board->allocated + board->contexts * scenario.context_bytes;
}

uint64_t board_free_bytes(const struct board *board) {
  uint64_t used = board_own_bytes(board) + (scenario.other_process ? OTHER_PROCESS_BYTES : 0);
  return BOARD_MEMORY - sooner(used, BOARD_MEMORY);
}

void board_hold(struct board *board, const char *kind, uint64_t bytes, int buffers) {
  ledger_hold(board->index, kind, bytes, buffers);
  if (strcmp(kind, "pinned") == 0) return;
  board->allocated += buffers * bytes;
  board->most_allocated = later(board->most_allocated, board->allocated);
}
