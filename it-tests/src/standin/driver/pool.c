// Memory for handles. It is never freed and is reused late, so that a stale handle gives an error rather than a crash.
#include <stdlib.h>
#include <string.h>

#include "driver.h"

enum { QUARANTINE = 1024 };

void *pool_take(struct pool *pool) {
  struct pooled *object;
  if (pool->free_count > QUARANTINE) {
    object = pool->oldest_free;
    pool->oldest_free = object->next_free;
    pool->free_count--;
  } else if (!(object = malloc(pool->object_size))) {
    machine_abort("out of memory");
  }
  memset(object, 0, pool->object_size);
  object->live_in = pool;
  return object;
}

void pool_give_back(void *handle) {
  struct pooled *object = handle;
  struct pool *pool = object->live_in;
  object->live_in = NULL;
  if (pool->free_count++ == 0) pool->oldest_free = object;
  else pool->newest_free->next_free = object;
  pool->newest_free = object;
}

bool pool_holds(const struct pool *pool, const void *object) {
  return object && ((const struct pooled *)object)->live_in == pool;
}
