#ifdef __linux__
#include "jvm.h"
#include "objects.h"

/* From elf.h. */
enum { PF_X = 1, PF_W = 2, PT_LOAD = 1, PT_DYNAMIC = 2, DT_NEEDED = 1, DT_PLTGOT = 3, DT_HASH = 4 };
enum { DT_PLTRELSZ = 2, DT_STRTAB = 5, DT_SYMTAB = 6, DT_RELA = 7, DT_RELASZ = 8, DT_STRSZ = 10 };
enum { DT_SONAME = 14, DT_JMPREL = 23, DT_GNU_HASH = 0x6FFFFEF5, DT_RELACOUNT = 0x6FFFFFF9 };

struct symbol {
  uint32_t name;
  uint8_t kind, visibility;
  uint16_t section;
  uint64_t value, bytes;
};

struct relocation {
  uint64_t offset;
  uint32_t type, symbol;
  int64_t addend;
};

int is_among(const char *name, const char *prefixes) {
  for (size_t length = 0; prefixes && *prefixes; prefixes += length + (prefixes[length] == ' ')) {
    length = strcspn(prefixes, " ");
    if (length && !strncmp(name, prefixes, length)) {
      return 1;
    }
  }
  return 0;
}

static const struct segment *segment_around(const struct object *object, uint32_t type,
                                            word address) {
  for (int i = 0; i < object->segment_count; i++) {
    const struct segment *segment = &object->segments[i];
    if (segment->type == type &&
        (!address || address - object->base - segment->address < segment->bytes)) {
      return segment;
    }
  }
  return 0;
}

/* Pairs of a tag and a value, up to the tag 0. */
static const word *dynamic_entries(const struct object *object) {
  static const word none;
  const struct segment *segment = segment_around(object, PT_DYNAMIC, 0);
  return segment ? (word *)(object->base + segment->address) : &none;
}

static word dynamic(const struct object *object, word tag) {
  for (const word *entry = dynamic_entries(object); entry[0]; entry += 2) {
    if (entry[0] == tag) {
      return entry[1];
    }
  }
  return 0;
}

/* glibc has mostly added the base already, and musl has not. */
static void *table(const struct object *object, word tag) {
  word address = dynamic(object, tag);
  return (void *)(address && !object_holds(object, address) ? address + object->base : address);
}

int object_holds(const struct object *object, word address) {
  return address && segment_around(object, PT_LOAD, address);
}

int object_has_code_at(const struct object *object, word address) {
  const struct segment *segment = address ? segment_around(object, PT_LOAD, address) : 0;
  return segment && (segment->flags & PF_X);
}

static int has_code_at(const struct object *object, size_t bytes, void *address) {
  (void)bytes;
  return object_has_code_at(object, (word)address);
}

int objects_have_code_at(word address) { return objects_iterate(has_code_at, (void *)address); }

int object_mentions(const struct object *object, const char *text) {
  const char *names = table(object, DT_STRTAB);
  return names && memmem(names, dynamic(object, DT_STRSZ), text, strlen(text));
}

/* The loader then puts its own function into the third word of the table. */
int object_links_lazily(const struct object *object) {
  const word *imports = table(object, DT_PLTGOT);
  return imports && imports[2];
}

struct span object_span(const struct object *object) {
  struct span span = {0};
  for (int i = 0; i < object->segment_count; i++) {
    const struct segment *segment = &object->segments[i];
    if (segment->type == PT_LOAD) {
      span.from = span.to ? span.from : object->base + segment->address;
      span.to = object->base + segment->address + segment->bytes;
    }
  }
  return span;
}

struct span object_code(const struct object *object) {
  for (int i = 0; i < object->segment_count; i++) {
    const struct segment *segment = &object->segments[i];
    if (segment->type == PT_LOAD && (segment->flags & PF_X)) {
      word from = object->base + segment->address;
      return (struct span){from, from + segment->bytes};
    }
  }
  return (struct span){0};
}

/* They end the last writable segment that has any zeroed ones after them. */
struct span object_variables(const struct object *object) {
  enum { MOST_BYTES = 8U << 20U };
  struct span span = {0};
  for (int i = 0; i < object->segment_count; i++) {
    const struct segment *segment = &object->segments[i];
    if (segment->type == PT_LOAD && (segment->flags & PF_W) && segment->file_bytes &&
        (!span.to || segment->bytes > segment->file_bytes)) {
      word bytes = segment->file_bytes < MOST_BYTES ? segment->file_bytes : MOST_BYTES;
      span.to = object->base + segment->address + segment->file_bytes;
      span.from = (span.to - bytes + sizeof(word) - 1) & -sizeof(word);
    }
  }
  return span;
}

void object_visit_needs(const struct object *object, void (*visit)(const char *name)) {
  const char *names = table(object, DT_STRTAB);
  for (const word *entry = dynamic_entries(object); names && entry[0]; entry += 2) {
    if (entry[0] == DT_NEEDED) {
      visit(names + entry[1]);
    }
  }
}

const char *object_linked_name(const struct object *object) {
  const char *names = table(object, DT_STRTAB);
  word name = dynamic(object, DT_SONAME);
  return names && name ? names + name : file_name(object->file);
}

int object_needs(const struct object *object, const char *name) {
  const char *names = table(object, DT_STRTAB);
  for (const word *entry = dynamic_entries(object); names && entry[0]; entry += 2) {
    if (entry[0] == DT_NEEDED && !strcmp(file_name(names + entry[1]), name)) {
      return 1;
    }
  }
  return 0;
}

/* Stops at the wanted one, and tells whether it was there. */
static int visit_relocations(const struct object *object, word tag, word first, word bytes,
                             import_visitor *visit, const char *wanted) {
  const struct relocation *relocations = table(object, tag);
  const struct symbol *symbols = table(object, DT_SYMTAB);
  const char *names = table(object, DT_STRTAB);
  for (word i = first; relocations && symbols && names && i < bytes / sizeof *relocations; i++) {
    const struct relocation *next = &relocations[i];
    if ((next->type == JUMP_SLOT || next->type == GLOB_DAT) && !symbols[next->symbol].section) {
      const char *name = names + symbols[next->symbol].name;
      if (visit) {
        visit(object, name, (word *)(object->base + next->offset));
      } else if (!strcmp(name, wanted)) {
        return 1;
      }
    }
  }
  return 0;
}

static int visit_imports(const struct object *object, import_visitor *visit, const char *wanted) {
  return visit_relocations(object, DT_JMPREL, 0, dynamic(object, DT_PLTRELSZ), visit, wanted) ||
         visit_relocations(object, DT_RELA, dynamic(object, DT_RELACOUNT),
                           dynamic(object, DT_RELASZ), visit, wanted);
}

void object_visit_imports(const struct object *object, import_visitor *visit) {
  visit_imports(object, visit, "");
}

int object_imports(const struct object *object, const char *name) {
  return visit_imports(object, 0, name);
}

/* Whether a symbol is that one's definition. */
static int defines(const struct object *object, uint32_t index, const char *name) {
  const struct symbol *symbol = (struct symbol *)table(object, DT_SYMTAB) + index;
  return symbol->section && !strcmp((char *)table(object, DT_STRTAB) + symbol->name, name);
}

/* Only the hash tables tell where the symbols end. */
int object_exports(const struct object *object, const char *name) {
  enum { BUCKETS, FIRST_SYMBOL, FILTER_WORDS, HEAD = 4, SYMBOL_COUNT = 1 };
  const uint32_t *gnu = table(object, DT_GNU_HASH);
  if (!gnu || !gnu[BUCKETS]) {
    const uint32_t *older = table(object, DT_HASH);
    uint32_t left = older ? older[SYMBOL_COUNT] : 0;
    while (left && !defines(object, left - 1, name)) {
      left--;
    }
    return left != 0;
  }
  uint32_t hash = 5381;
  for (const char *next = name; *next; next++) {
    hash = hash * 33 + (uint8_t)*next;
  }
  const uint32_t *buckets = gnu + HEAD + 2UL * gnu[FILTER_WORDS];
  const uint32_t *chains = buckets + gnu[BUCKETS];
  for (uint32_t i = buckets[hash % gnu[BUCKETS]]; i; i = chains[i - gnu[FIRST_SYMBOL]] & 1U ? 0 : i + 1) {
    if (defines(object, i, name)) {
      return 1;
    }
  }
  return 0;
}

int objects_iterate(int (*visit)(const struct object *, size_t, void *), void *data) {
  fork_hold_off();
  int result = dl_iterate_phdr(visit, data);
  fork_allow();
  return result;
}

static int read_loads(const struct object *object, size_t bytes, void *loads) {
  (void)bytes;
  *(uint64_t *)loads = object->loads;
  return 1;
}

uint64_t objects_loaded(void) {
  uint64_t loads = 0;
  objects_iterate(read_loads, &loads);
  return loads;
}

/* One word, so that threads need no lock for it. Two may visit the same library. */
union bookmark {
  uint64_t packed;
  struct {
    uint64_t loads : 24, unloads : 24, count : 16;
  };
};

struct round {
  object_visitor *visit;
  uint64_t loads;
  union bookmark before, now;
};

static int visit_one(const struct object *object, size_t bytes, void *data) {
  struct round *round = data;
  (void)bytes;
  if (object->loads != round->loads) {
    return 1;
  }
  /* The list grows at its end. */
  round->now.unloads = object->unloads;
  if (round->now.count++ >= round->before.count || round->now.unloads != round->before.unloads) {
    round->visit(object);
  }
  return 0;
}

void objects_visit(object_visitor *visit, uint64_t *bookmark) {
  struct round round;
  do {
    round = (struct round){visit, objects_loaded(), {bookmark ? LOAD(*bookmark) : 0}, {0}};
    round.now.loads = round.loads;
    if (round.before.count && round.now.loads == round.before.loads) {
      return;
    }
    /* A library is listed before it is linked. dladdr waits for another thread's dlopen. */
    dladdr(0, &(struct place){0});
  } while (objects_iterate(visit_one, &round));
  if (bookmark) {
    STORE(*bookmark, round.now.packed);
  }
}

struct search {
  word address;
  object_visitor *visit;
  struct span found;
};

static int visit_holder(const struct object *object, size_t bytes, void *data) {
  struct search *search = data;
  (void)bytes;
  if (!object_holds(object, search->address)) {
    return 0;
  }
  search->found = object_span(object);
  if (search->visit) {
    search->visit(object);
  }
  return 1;
}

struct span objects_span_around(word address) {
  struct search search = {.address = address};
  objects_iterate(visit_holder, &search);
  return search.found;
}

int objects_visit_holder(object_visitor *visit, word address) {
  return objects_iterate(visit_holder, &(struct search){.address = address, .visit = visit});
}

void objects_visit_opened(object_visitor *visit, void *library) {
  enum { LINK_MAP = 2 };
  const struct {
    word base, file, dynamic;
  } *map = 0;
  if (!dlinfo(library, LINK_MAP, &map) && map) {
    objects_visit_holder(visit, map->dynamic);
  }
}

int objects_is_loading(void) {
  enum { AT_BASE = 7, DEPTH = 64 };
  void *addresses[DEPTH];
  struct place place;
  for (int i = backtrace ? backtrace(addresses, DEPTH) : 0; i-- > 0;) {
    if (dladdr(addresses[i], &place) && (word)place.base == getauxval(AT_BASE)) {
      return 1;
    }
  }
  return 0;
}

void objects_pin(word address) {
  struct place place;
  if (dladdr((void *)address, &place)) {
    dlopen(place.file, RTLD_LAZY | RTLD_NOLOAD);
  }
}

struct numbered {
  int32_t before;
  char *file;
};

static int copy_name(const struct object *object, size_t bytes, void *data) {
  struct numbered *wanted = data;
  (void)bytes;
  wanted->file = wanted->before ? 0 : strdup(object->file);
  return !wanted->before--;
}

/* A function that the library with that number can reach: 0 for none, and -1 past the last. */
EXPORT int64_t JNI_METHOD(instrumentation_natives_LibraryListener_find, int32_t number, word name) {
  struct numbered wanted = {number, 0};
  if (!objects_iterate(copy_name, &wanted)) {
    return -1;
  }
  char *text = jvm_text(env, name);
  void *library = text && wanted.file ? dlopen(wanted.file, RTLD_LAZY | RTLD_NOLOAD) : 0;
  word function = library ? (word)dlsym(library, text) : 0;
  if (function) {
    objects_pin(function);
  }
  if (library) {
    dlclose(library);
  }
  free(wanted.file);
  free(text);
  return (int64_t)function;
}

#endif
