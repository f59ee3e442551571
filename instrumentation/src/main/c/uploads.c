/*
 * Each upload's sample is held against the one before. A change between the samples would escape
 * that, so none counts as a repeat until each part of it was alike in two in a row, and one is
 * checked again now and then. No thread ever waits here: one that meets another lets its upload pass.
 */
#include "uploads.h"

#include "fingerprint.h"
#include "system.h"
#include "tool.h"

/* Uploads.java has the first. */
enum { LEAST_BYTES = 64U << 10U, PLACES = 256 };

/* In uploads. */
enum { MISSES_BEFORE_REST = 4, REST = 62, DISTRUST = 1000, MOST_UNCHECKED = 256 };

static struct target {
  struct extent extent;
  /* The address of its latest source; 0 for an array. */
  word source;
  int32_t is_taken, is_watched, use;
  /* Only the thread that has taken it uses the rest. */
  struct history {
    uint64_t sample, hash;
    /* Which part that hash is of. The earlier ones were alike. */
    word part;
    /* How many samples in a row were alike, and at which of them it was hashed and is next. */
    uint32_t streak, hashed_at, due_at;
    uint32_t misses, rest;
    int is_trusted;
  } history;
} targets[PLACES];
static int32_t target_count, is_any_watched;
static uint32_t next_victim;

static int overlap(word start, word bytes, word other, word other_bytes) {
  return start - other < other_bytes || other - start < bytes;
}

static int lies_in(const struct target *target, struct extent extent) {
  return LOAD(target->extent.buffer) == extent.buffer &&
         overlap(LOAD(target->extent.offset), LOAD(target->extent.bytes), extent.offset,
                 extent.bytes);
}

static int is_at(const struct target *target, struct extent place) {
  return LOAD(target->extent.offset) == place.offset && LOAD(target->extent.bytes) == place.bytes;
}

static void raise_use(struct target *target, enum use use) {
  for (int32_t was = LOAD(target->use); was < (int32_t)use; was = LOAD(target->use)) {
    REPLACE(target->use, was, use);
  }
}

/* A download into a source may still be under way when that is hashed. */
void uploads_note_use(struct extent used, enum use use) {
  for (int32_t i = LOAD(target_count) - 1; i >= 0; i--) {
    struct target *target = &targets[i];
    word source = used.buffer ? 0 : LOAD(target->source);
    if (lies_in(target, used) ||
        (source && overlap(source, LOAD(target->extent.bytes), used.offset, used.bytes))) {
      raise_use(target, use);
    }
  }
}

void uploads_note_unseen_use(void) {
  for (int32_t i = LOAD(target_count) - 1; i >= 0; i--) {
    raise_use(&targets[i], MAYBE_WRITTEN);
  }
}

int uploads_watch(word buffer) {
  for (int32_t i = buffer ? LOAD(target_count) - 1 : -1; i >= 0; i--) {
    if (LOAD(targets[i].extent.buffer) == buffer && LOAD(targets[i].is_watched)) {
      return 1;
    }
  }
  return !buffer && LOAD(is_any_watched);
}

/* With more places than fit, most stay long enough to be compared, and one that repeats longer. */
static struct target *take_room(void) {
  enum { TRIES_PER_VICTIM = 8 };
  int32_t count = LOAD(target_count);
  if (count < PLACES) {
    return REPLACE(target_count, count, count + 1) ? &targets[count] : 0;
  }
  uint32_t turn = ADD(next_victim, 1);
  struct target *victim = &targets[turn / TRIES_PER_VICTIM % PLACES];
  return turn % TRIES_PER_VICTIM == 0 && !SWAP(victim->is_watched, 0) ? victim : 0;
}

/* It overwrites the others that it meets. */
static struct target *take(struct extent place) {
  struct target *same = 0;
  for (int32_t i = LOAD(target_count) - 1; i >= 0; i--) {
    if (lies_in(&targets[i], place) && is_at(&targets[i], place)) {
      same = &targets[i];
    } else if (lies_in(&targets[i], place)) {
      raise_use(&targets[i], WRITTEN);
    }
  }
  struct target *target = same ? same : take_room();
  if (!target || SWAP(target->is_taken, 1)) {
    if (same) {
      raise_use(same, WRITTEN);
    }
    return 0;
  }
  if (!same) {
    STORE(target->extent.buffer, place.buffer);
    STORE(target->extent.offset, place.offset);
    STORE(target->extent.bytes, place.bytes);
    STORE(target->is_watched, 0);
    target->history = (struct history){0};
  }
  return target;
}

/* A place whose bytes keep changing is hardly looked at. */
static int miss(struct history *past) {
  past->streak = past->due_at = 0;
  past->hash = 0;
  past->misses += past->misses < MISSES_BEFORE_REST;
  past->rest = past->misses == MISSES_BEFORE_REST ? REST : 0;
  return 0;
}

static void check_part(struct history *past, struct memory source) {
  uint64_t hash = fingerprint_part(source, past->part);
  if (hash == UNREADABLE || (hash != NO_TIME_LEFT && past->hash && hash != past->hash)) {
    *past = (struct history){.rest = DISTRUST};
  } else if (hash != NO_TIME_LEFT) {
    int is_twice = past->hash && past->hashed_at + 1 == past->streak;
    int goes_on = is_twice && past->part + 1 < fingerprint_parts(source);
    past->is_trusted |= is_twice && !goes_on;
    past->part += goes_on;
    past->hash = goes_on ? 0 : hash;
    past->hashed_at = past->streak;
    /* Of no fixed length, or a change that comes in every tenth upload might never be met. */
    uint32_t most = past->streak / 2 < MOST_UNCHECKED ? past->streak / 2 : MOST_UNCHECKED;
    uint32_t wait = most - (uint32_t)(stir(hash, past->streak) >> 32U) % (most / 2 + 1);
    past->due_at = past->streak + (past->is_trusted ? wait : 0);
  }
}

/* Where there is no time for a sample, it goes on as it was. */
static int is_alike(struct target *target, struct memory source, enum use use) {
  struct history *past = &target->history;
  if (past->rest) {
    past->rest--;
    return 0;
  }
  uint64_t sample = fingerprint_sample(source);
  if (sample != NO_TIME_LEFT) {
    int is_same = sample != UNREADABLE && sample == past->sample;
    past->sample = sample;
    STORE(target->is_watched, is_same);
    if (!is_same) {
      return miss(past);
    }
    STORE(is_any_watched, 1);
  } else if (!past->streak) {
    return 0;
  }
  if (use == WRITTEN) {
    return miss(past);
  }
  past->misses = 0;
  if (++past->streak >= past->due_at) {
    check_part(past, source);
  }
  return past->is_trusted;
}

static enum repeat add(struct extent place, const uint8_t *start, int is_array) {
  if (place.bytes < LEAST_BYTES || !start) {
    uploads_note_use(place, WRITTEN);
    return NO_REPEAT;
  }
  struct target *target = take(place);
  if (!target) {
    return NO_REPEAT;
  }
  STORE(target->source, is_array ? 0 : (word)start);
  enum use use = SWAP(target->use, UNKNOWN_USE);
  int repeats = is_alike(target, (struct memory){start, place.bytes, is_array}, use);
  STORE(target->is_taken, 0);
  if (!repeats) {
    return NO_REPEAT;
  }
  return use == ONLY_READ ? UNCHANGED : UNLESS_WRITTEN;
}

enum repeat uploads_add(struct extent place, const uint8_t *source) { return add(place, source, 0); }

#define NATIVE(name, ...) JNI_METHOD(instrumentation_calls_Uploads_##name, ##__VA_ARGS__)

EXPORT int32_t NATIVE(add, word buffer, word offset, word bytes, word array, word source) {
  enum { JNI_ABORT = 2 };
  struct extent place = {buffer, offset, bytes};
  if (!array) {
    return (int32_t)uploads_add(place, (const uint8_t *)source);
  }
  word elements = CALL(env, GET_ARRAY_CRITICAL, array, 0);
  enum repeat repeat = add(place, elements ? (const uint8_t *)(elements + source) : 0, 1);
  if (elements) {
    CALL(env, RELEASE_ARRAY_CRITICAL, array, elements, JNI_ABORT);
  }
  return (int32_t)repeat;
}

EXPORT void NATIVE(noteWritten, word buffer, word offset, word bytes) {
  uploads_note_use((struct extent){buffer, offset, bytes}, WRITTEN);
}

EXPORT uint8_t NATIVE(hasAny) { return LOAD(target_count) > 0; }

EXPORT void NATIVE(reset) {
  STORE(target_count, 0);
  STORE(is_any_watched, 0);
}
