/*
 * Puts hooks into the tables through which loaders call drivers. A hook takes as many words as any
 * OpenCL function does, which these calling conventions allow, so one kind serves them all.
 * Nothing here is ever freed: a thread may be inside a hook at any time.
 */
#ifdef __linux__
#include "cl.h"
#include "patch.h"

#define PARAMETERS                                                                                 \
  word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l,  \
      word m, word n
#define HOOK(eights, ones)                                                                         \
  static word hook_##eights##_##ones(PARAMETERS) {                                                 \
    return cl_call(&cl_signatures[8 * (eights) + (ones)], 0,                                       \
                   (word[]){a, b, c, d, e, f, g, h, i, j, k, l, m, n});                            \
  }
#define NAME(eights, ones) hook_##eights##_##ones,
#define ALL(X)                                                                                     \
  EIGHT(X, 0) EIGHT(X, 1) EIGHT(X, 2) EIGHT(X, 3) EIGHT(X, 4) EIGHT(X, 5) EIGHT(X, 6) EIGHT(X, 7)  \
  EIGHT(X, 8) EIGHT(X, 9) EIGHT(X, 10) EIGHT(X, 11)

typedef word function(PARAMETERS);

ALL(HOOK)
static function *const hooks[HOOKS] = {ALL(NAME)};

enum { MAX_TABLES = 32, INVALID_VALUE = -30, DEVICE_PARENT = 0x1042 };

static struct table {
  word *entries;
  word below[SLOTS];
  /* The hook that calls reach: from the entry, or from another tool that has taken its place. */
  word hooked[SLOTS];
} tables[MAX_TABLES];
static int32_t table_count;

/* With cl_khr_icd 2.0 the driver's table has a tag, and the loader keeps its own in the object. */
static word *loaders_table(word object) {
  word **words = (word **)object;
  return words[0][0] == 0x4F50454E434C3331U ? words[1] : 0;
}

static struct table *known(const word *entries) {
  for (int32_t i = LOAD(table_count) - 1; i >= 0; i--) {
    if (tables[i].entries == entries) {
      return &tables[i];
    }
  }
  return 0;
}

word cl_forward(word object, int slot, const word arguments[MAX_ARGUMENTS]) {
  if (!object) {
    return (word)INVALID_VALUE;
  }
  word *entries = loaders_table(object) ? loaders_table(object) : *(word **)object;
  const struct table *table = known(entries);
  word below = table ? LOAD(table->below[slot]) : 0;
  word entry = below ? below : entries[slot];
  /* Another tool may have copied a table with our hooks in it. */
  for (int32_t i = 0; !table && i < LOAD(table_count); i++) {
    entry = entry == tables[i].hooked[slot] ? tables[i].below[slot] : entry;
  }
  const word *a = arguments;
  return entry ? ((function *)entry)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9],
                                     a[10], a[11], a[12], a[13])
               : (word)INVALID_VALUE;
}

word cl_root_device(word device) {
  word parent = 0;
  while (CL_WORKS(GET_DEVICE_INFO, device, DEVICE_PARENT, sizeof parent, (word)&parent) && parent) {
    device = parent;
    parent = 0;
  }
  return device;
}

static int hook_entry(word *entries, int slot, word hook) {
  struct table *table = known(entries);
  if (!table && table_count < MAX_TABLES) {
    table = &tables[table_count];
    table->entries = entries;
    ADD(table_count, 1);
  }
  if (!table || table->hooked[slot] || !entries[slot]) {
    return table != 0;
  }
  STORE(table->below[slot], entries[slot] == hook ? table->below[slot] : entries[slot]);
  table->hooked[slot] = patch_word(&entries[slot], entries[slot], hook) ? hook : 0;
  return table->hooked[slot] != 0;
}

#define NATIVE(name, ...) JNI_METHOD(backends_opencl_DispatchTables_##name, ##__VA_ARGS__)

EXPORT word NATIVE(addressOf, int32_t hook) { return (word)hooks[hook]; }

EXPORT word NATIVE(signatureOf, uint32_t hook) {
  return hook < HOOKS ? (word)&cl_signatures[hook] : 0;
}

EXPORT void NATIVE(pin, word address) { objects_pin(address); }

EXPORT word NATIVE(loadersTable, word platform) { return (word)loaders_table(platform); }

EXPORT uint8_t NATIVE(hook, word *entries, int32_t hook) {
  return hook_entry(entries, cl_signatures[hook].details[SLOT], (word)hooks[hook]);
}

/* A hook that another tool has built on stays, and only passes calls on. */
EXPORT void NATIVE(restore) {
  for (struct table *table = tables; table < tables + table_count; table++) {
    for (int slot = 0; slot < SLOTS; slot++) {
      if (table->hooked[slot] &&
          patch_word(&table->entries[slot], table->hooked[slot], table->below[slot])) {
        table->hooked[slot] = 0;
      }
    }
  }
  cl_forget_queues();
}

#endif
