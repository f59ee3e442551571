/* The libraries that the process has loaded, and the words through which they call others. */
#ifndef GPUAGENT_OBJECTS_H
#define GPUAGENT_OBJECTS_H

#include "system.h"

/* Visitors run under the lock of the system's loader, so they call nothing that may load or wait. */
typedef void object_visitor(const struct object *object);
typedef void import_visitor(const struct object *object, const char *name, word *slot);

/* Addresses from one up to another. */
struct span {
  word from, to;
};

static inline int span_holds(struct span span, word address) {
  return address >= span.from && address < span.to;
}

/* dl_iterate_phdr. A child that was forked during it would never get the loader's lock. */
int objects_iterate(int (*visit)(const struct object *, size_t, void *), void *data);

/* Rises with each library that is loaded. */
uint64_t objects_loaded(void);

/* Visits those that are linked. With a bookmark, which starts as 0, it may skip those it has seen. */
void objects_visit(object_visitor *visit, uint64_t *bookmark);

/* Visits the one that holds the address. False if none does. */
int objects_visit_holder(object_visitor *visit, word address);
/* Visits the one that dlopen gave that handle for. */
void objects_visit_opened(object_visitor *visit, void *library);

/* Empty if no library holds the address. */
struct span objects_span_around(word address);

int objects_have_code_at(word address);

struct span object_span(const struct object *object);

/* Its first segment that can run. */
struct span object_code(const struct object *object);
/* Its variables that have a first value, or of very many the last. */
struct span object_variables(const struct object *object);
/* The name by which others are linked to it. */
const char *object_linked_name(const struct object *object);
/* Whether it is linked to a library of that name. */
int object_needs(const struct object *object, const char *name);
void object_visit_imports(const struct object *object, import_visitor *visit);

/* Visits the names of the libraries that it is linked to. */
void object_visit_needs(const struct object *object, void (*visit)(const char *name));

int object_holds(const struct object *object, word address);

int object_has_code_at(const struct object *object, word address);
/* Whether an import is linked only at its first call. */
int object_links_lazily(const struct object *object);

int object_exports(const struct object *object, const char *name);

int object_imports(const struct object *object, const char *name);

/* Whether that is part of the name of one of its symbols. */
int object_mentions(const struct object *object, const char *text);

/* Keeps the library around that address from being unloaded. */
void objects_pin(word address);

/* Whether the system's loader has called this thread's code, as it calls a constructor. */
int objects_is_loading(void);

static inline const char *file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

/* Whether the name begins with one of the prefixes, which spaces separate. */
int is_among(const char *name, const char *prefixes);

#endif
