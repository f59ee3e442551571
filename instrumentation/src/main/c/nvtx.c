/* The functions that NVTX calls, after nvToolsExt.h and nvtxTypes.h. */
#ifdef __linux__
#include "nvtx.h"

#include "caller.h"
#include "ranges.h"

enum { NO_PUSH_POP_TRACKING = -2 };
enum text_type { ASCII = 1, WIDE, REGISTERED };

/* nvtxEventAttributes_t. */
struct attributes {
  uint16_t version, bytes;
  uint32_t category, color_type, color, payload_type, reserved;
  uint64_t payload;
  int32_t text_type;
  const void *text;
};

/*
 * The names of domains and the registered strings. A handle is an address in here. Libraries keep
 * their handles for good, so these are kept without a recording too.
 */
enum { REGISTRY_BYTES = 512U << 10U, REGISTRY_SLOTS = 16384 };
static char registry[REGISTRY_BYTES];
static uint32_t offsets[REGISTRY_SLOTS];
static uint32_t registry_used, registry_count;
static struct mutex lock;

/* A handle may come from another copy's tool, or be 0 as it is older than the agent. */
static const char *registered(const void *handle) {
  return (word)handle - (word)registry < REGISTRY_BYTES ? handle : 0;
}

static void append_bytes(struct range_name *name, const char *text) {
  size_t room = sizeof name->text - name->length;
  size_t length = strnlen(text, room);
  /* Not in the middle of a character. */
  for (int is_cut = length == room; is_cut && length && ((uint8_t)text[length] & 0xC0U) == 0x80;) {
    length--;
  }
  memcpy(name->text + name->length, text, length);
  name->length += length;
}

static void append_wide(struct range_name *name, const uint32_t *text) {
  static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
  for (; *text; text++) {
    uint32_t more = (*text >= 0x80) + (*text >= 0x800) + (*text >= 0x10000);
    if (name->length + more >= sizeof name->text) {
      return;
    }
    name->text[name->length++] = (char)(leads[more] | *text >> 6 * more);
    while (more--) {
      name->text[name->length++] = (char)(0x80U | (*text >> 6 * more & 0x3FU));
    }
  }
}

/* As Nsight shows it: the domain, a colon and the text. Empty if there is no text. */
static struct range_name *spell(struct range_name *name, const void *domain, int32_t type,
                                const void *text) {
  text = type == REGISTERED ? registered(text) : text;
  name->length = 0;
  if (!text || type < ASCII || type > REGISTERED) {
    return name;
  }
  if (registered(domain)) {
    append_bytes(name, domain);
    append_bytes(name, ":");
  }
  if (type == WIDE) {
    append_wide(name, text);
  } else {
    append_bytes(name, text);
  }
  return name;
}

/* Needs the lock. */
static const char *intern(const struct range_name *name) {
  static const char others[] = "(others)";
  if (!registry_used) {
    memcpy(registry, others, sizeof others);
    registry_used = sizeof others;
  }
  uint64_t hash = 0;
  for (uint32_t i = 0; i < name->length; i++) {
    hash = stir(hash, (uint8_t)name->text[i]);
  }
  for (; offsets[hash % REGISTRY_SLOTS]; hash++) {
    const char *known = registry + offsets[hash % REGISTRY_SLOTS];
    if (!strncmp(known, name->text, name->length) && !known[name->length]) {
      return known;
    }
  }
  if (registry_count >= REGISTRY_SLOTS / 4 * 3 || name->length >= REGISTRY_BYTES - registry_used) {
    return registry;
  }
  char *added = memcpy(registry + registry_used, name->text, name->length);
  offsets[hash % REGISTRY_SLOTS] = registry_used;
  registry_used += name->length + 1;
  registry_count++;
  return added;
}

static const char *register_text(int32_t type, const void *text) {
  struct range_name name;
  if (is_forked_child() || !spell(&name, 0, type, text)->length) {
    return 0;
  }
  pthread_mutex_lock(&lock);
  const char *handle = intern(&name);
  pthread_mutex_unlock(&lock);
  return handle;
}

/* A program sees the result that it would without a tool. */
static int push(const void *domain, int32_t type, const void *text) {
  struct range_name name;
  if (ranges_are_recorded()) {
    ranges_push((word)domain, spell(&name, domain, type, text));
  }
  return NO_PUSH_POP_TRACKING;
}

static uint64_t start(const void *domain, int32_t type, const void *text) {
  struct range_name name;
  return ranges_are_recorded() ? ranges_start(spell(&name, domain, type, text)) : 0;
}

static void name_thread(uint32_t id, int32_t type, const void *text) {
  struct range_name name;
  spell(&name, 0, type, text);
  caller_name_thread(id, name.text, name.length);
}

static const struct attributes *whole(const struct attributes *event) {
  static const struct attributes none;
  return event && event->bytes >= sizeof *event ? event : &none;
}

static int domain_push(const void *domain, const struct attributes *event) {
  return push(domain, whole(event)->text_type, whole(event)->text);
}

static int domain_pop(const void *domain) {
  ranges_pop((word)domain);
  return NO_PUSH_POP_TRACKING;
}

static uint64_t domain_start(const void *domain, const struct attributes *event) {
  return start(domain, whole(event)->text_type, whole(event)->text);
}

static void domain_end(const void *domain, uint64_t id) {
  (void)domain;
  ranges_end(id);
}

static int push_event(const struct attributes *event) { return domain_push(0, event); }

static uint64_t start_event(const struct attributes *event) { return domain_start(0, event); }

static int pop(void) { return domain_pop(0); }

#define WITH_TEXT(suffix, type)                                                                    \
  static int push_##suffix(const void *text) { return push(0, type, text); }                       \
  static uint64_t start_##suffix(const void *text) { return start(0, type, text); }                \
  static void name_thread_##suffix(uint32_t id, const void *text) { name_thread(id, type, text); } \
  static const char *create_domain_##suffix(const void *text) { return register_text(type, text); } \
  static const char *register_##suffix(const void *domain, const void *text) {                     \
    (void)domain;                                                                                  \
    return register_text(type, text);                                                              \
  }
WITH_TEXT(ascii, ASCII)
WITH_TEXT(wide, WIDE)

enum { CORE = 1, CORE2 = 5 };

/* What closes comes first, so that a copy which is in use leaves no range open. */
static const struct callback {
  int module;
  unsigned id;
  void *function;
} callbacks[] = {
    {CORE, 7, ranges_end},          {CORE, 11, pop},
    {CORE2, 3, domain_end},         {CORE2, 5, domain_pop},
    {CORE2, 10, register_ascii},    {CORE2, 11, register_wide},
    {CORE2, 12, create_domain_ascii}, {CORE2, 13, create_domain_wide},
    {CORE, 4, start_event},         {CORE, 5, start_ascii},
    {CORE, 6, start_wide},          {CORE, 8, push_event},
    {CORE, 9, push_ascii},          {CORE, 10, push_wide},
    {CORE, 14, name_thread_ascii},  {CORE, 15, name_thread_wide},
    {CORE2, 2, domain_start},       {CORE2, 4, domain_push}};
enum { CALLBACKS = sizeof callbacks / sizeof *callbacks };

static word *pointer_to(const struct nvtx_exports *copy, const struct callback *callback) {
  word **table = 0;
  unsigned last = 0;
  int has_table = copy->get_table(callback->module, &table, &last) && table;
  return has_table && callback->id <= last ? table[callback->id] : 0;
}

int nvtx_is_taken(const struct nvtx_exports *copy) {
  for (int i = 0; i < CALLBACKS; i++) {
    const word *pointer = pointer_to(copy, &callbacks[i]);
    if (pointer && *pointer && *pointer != (word)callbacks[i].function) {
      return 1;
    }
  }
  return 0;
}

void nvtx_connect(const struct nvtx_exports *copy) {
  for (int i = 0; i < CALLBACKS; i++) {
    word *pointer = pointer_to(copy, &callbacks[i]);
    if (pointer) {
      STORE(*pointer, (word)callbacks[i].function);
    }
  }
}

#endif
