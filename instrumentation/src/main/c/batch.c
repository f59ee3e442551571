#ifdef __linux__
#include "batch.h"

/* The note that ends a message which may be repeated. */
struct sums_note {
  int32_t key, bytes;
  struct sums sums;
};

struct unlisted {
  uint16_t function, stack;
  uint32_t count;
};

/* It is followed by the tables and the messages. Offsets are from its start. */
struct batch {
  /* The offsets of the messages with sums, by their hashes. It has room for all. */
  uint32_t *index;
  struct unlisted *unlisted;
  /* A ring. */
  struct repeat *repeats;
  uint32_t index_slots, unlisted_slots, repeat_slots;
  uint32_t oldest_repeat, repeat_count, borrowed;
  uint32_t start, used, room;
  uint32_t read, unlisted_read;
  struct {
    struct header header;
    int32_t key, bytes;
    int64_t count;
  } unlisted_message;
};

struct batch *batch_clear(void *memory, uint32_t bytes) {
  struct batch *batch = memory;
  *batch = (struct batch){.index_slots = bytes / 512 * 2,
                          .unlisted_slots = bytes / 512,
                          .repeat_slots = bytes / 3 / sizeof(struct repeat)};
  batch->index = (uint32_t *)(batch + 1);
  batch->unlisted = (struct unlisted *)(batch->index + batch->index_slots);
  batch->repeats = (struct repeat *)(batch->unlisted + batch->unlisted_slots);
  memset(batch->index, 0, (uint8_t *)batch->repeats - (uint8_t *)batch->index);
  batch->read = batch->start = (uint8_t *)(batch->repeats + batch->repeat_slots) - (uint8_t *)batch;
  batch->room = bytes - batch->start;
  return batch;
}

static struct header *message_at(struct batch *batch, uint32_t offset) {
  return (struct header *)((uint8_t *)batch + offset);
}

static struct sums *sums_at(struct batch *batch, uint32_t offset) {
  struct header *message = message_at(batch, offset);
  return (struct sums *)((uint8_t *)message + message->bytes) - 1;
}

/* The rest is for stacks and contexts, without which no call has its line or its range. */
static uint32_t room_for_calls(const struct batch *batch) { return batch->room / 16 * 15; }

static int has_room_for_repeat(const struct batch *batch) {
  return batch->repeat_count + batch->borrowed < batch->repeat_slots;
}

int32_t batch_pressure(const struct batch *batch) {
  int64_t half = batch->room / 2;
  if (batch->used <= half) {
    return 0;
  }
  int64_t of_messages = 1 + (batch->used - half) * FULL_PRESSURE / (half / 2);
  int64_t of_repeats = (int64_t)batch->repeat_count * FULL_PRESSURE / batch->repeat_slots;
  int64_t most = of_messages > of_repeats ? of_messages : of_repeats;
  return most < FULL_PRESSURE ? (int32_t)most : FULL_PRESSURE;
}

int batch_is_worth_reading(const struct batch *batch, int for_anything) {
  return batch->used > (for_anything ? 0 : batch->room / 4);
}

int batch_has_room(const struct batch *batch) {
  return has_room_for_repeat(batch) &&
         batch->used + sizeof(struct message) + sizeof(struct sums_note) <= room_for_calls(batch);
}

uint32_t batch_longest_message(const struct batch *batch) { return batch->room / 2; }

/* Gives its offset, or 0. */
static uint32_t append(struct batch *batch, const struct header *message, uint32_t room) {
  if (batch->used + message->bytes > room) {
    return 0;
  }
  uint32_t offset = batch->start + batch->used;
  memcpy(message_at(batch, offset), message, message->bytes);
  batch->used += message->bytes;
  return offset;
}

int batch_add(struct batch *batch, const struct header *message) {
  /* Two names that share a slot come again and again, and must leave room for calls. */
  uint32_t sixteenths = message->function == NAME_MESSAGE ? 12 : 16;
  /* A range goes just far enough to make its thread pause. */
  sixteenths = message->function == RANGE_MESSAGE ? 9 : sixteenths;
  return append(batch, message, batch->room / 16 * sixteenths) != 0;
}

/* The slot with the offset of an alike message, or else the empty one in which that belongs. */
static uint32_t *slot_of(struct batch *batch, const struct header *call) {
  const uint32_t *words = &call->stack;
  size_t bytes = (const uint8_t *)call + call->bytes - (const uint8_t *)words;
  uint64_t hash = (uint64_t)call->function;
  for (size_t i = 0; i < bytes / sizeof *words; i += 2) {
    hash = stir(hash, (uint64_t)words[i] << 32U | words[i + 1]);
  }
  for (;; hash++) {
    uint32_t *slot = &batch->index[hash % batch->index_slots];
    const struct header *known = message_at(batch, *slot);
    if (!*slot || (known->function == call->function &&
                   known->bytes == call->bytes + sizeof(struct sums_note) &&
                   !memcmp(&known->stack, words, bytes))) {
      return slot;
    }
  }
}

static uint32_t append_with_sums(struct batch *batch, const struct header *call,
                                 work_timer *timer) {
  struct sums_note note = {SUMS_NOTE, sizeof note.sums, {.timer = timer}};
  uint32_t offset = append(batch, call, room_for_calls(batch) - sizeof note);
  if (offset) {
    memcpy(message_at(batch, offset + call->bytes), &note, sizeof note);
    message_at(batch, offset)->bytes += sizeof note;
    batch->used += sizeof note;
  }
  return offset;
}

static struct repeat repeat_of(const struct batch *batch, const struct header *call, uint32_t of) {
  return (struct repeat){.of = of,
                         .before = batch->start + batch->used,
                         .start_ns = call->start_ns,
                         .end_ns = call->end_ns,
                         .handle = call->handle,
                         .thread = call->thread,
                         .name_hash = call->name_hash};
}

int batch_add_call(struct batch *batch, const struct header *call, int may_repeat,
                   work_timer *timer) {
  if (!may_repeat || batch->used <= batch->room / 2) {
    return append(batch, call, room_for_calls(batch)) != 0;
  }
  uint32_t *slot = slot_of(batch, call);
  if (!*slot) {
    *slot = append_with_sums(batch, call, timer);
    return *slot != 0;
  }
  /* The second half is for calls whose work may be queued for long. */
  if (!has_room_for_repeat(batch) || (!timer && batch->repeat_count > batch->repeat_slots / 2)) {
    return 0;
  }
  uint32_t place = (batch->oldest_repeat + batch->repeat_count++) % batch->repeat_slots;
  batch->repeats[place] = repeat_of(batch, call, *slot);
  return 1;
}

static void add_to_sums(struct batch *batch, const struct repeat *call, int64_t device_ns) {
  struct sums *sums = sums_at(batch, call->of);
  sums->first_ns = !sums->count || call->start_ns < sums->first_ns ? call->start_ns : sums->first_ns;
  sums->last_ns = !sums->count || call->start_ns > sums->last_ns ? call->start_ns : sums->last_ns;
  sums->has_other_threads |= call->name_hash != message_at(batch, call->of)->name_hash;
  sums->count++;
  sums->host_ns += call->end_ns - call->start_ns;
  sums->timed += device_ns >= 0;
  sums->device_ns += device_ns >= 0 ? device_ns : 0;
}

int batch_count_call(struct batch *batch, const struct header *call) {
  struct repeat repeat = repeat_of(batch, call, *slot_of(batch, call));
  if (repeat.of) {
    add_to_sums(batch, &repeat, NO_TIME);
    return 1;
  }
  for (uint32_t i = 0; i < batch->unlisted_slots; i++) {
    struct unlisted *entry = &batch->unlisted[(call->stack + i) % batch->unlisted_slots];
    if (!entry->count || (entry->function == call->function && entry->stack == call->stack)) {
      *entry = (struct unlisted){call->function, call->stack, entry->count + 1};
      return 1;
    }
  }
  return 0;
}

static struct repeat take_repeat(struct batch *batch) {
  struct repeat oldest = batch->repeats[batch->oldest_repeat];
  batch->oldest_repeat = (batch->oldest_repeat + 1) % batch->repeat_slots;
  batch->repeat_count--;
  return oldest;
}

const struct sums *batch_borrow_repeat(struct batch *batch, struct repeat *repeat) {
  if (!batch->repeat_count) {
    return 0;
  }
  *repeat = take_repeat(batch);
  batch->borrowed++;
  return sums_at(batch, repeat->of);
}

void batch_return_repeat(struct batch *batch, const struct repeat *repeat, int64_t device_ns) {
  if (device_ns == UNFINISHED) {
    batch->oldest_repeat = (batch->oldest_repeat + batch->repeat_slots - 1) % batch->repeat_slots;
    batch->repeats[batch->oldest_repeat] = *repeat;
    batch->repeat_count++;
  } else {
    add_to_sums(batch, repeat, device_ns);
  }
  batch->borrowed--;
}

int batch_has_borrowers(const struct batch *batch) { return batch->borrowed != 0; }

static uint32_t next_repeat(struct batch *batch) {
  struct repeat repeat = take_repeat(batch);
  struct header *message = message_at(batch, repeat.of);
  message->start_ns = repeat.start_ns;
  message->end_ns = repeat.end_ns;
  message->handle = repeat.handle;
  message->thread = repeat.thread;
  message->name_hash = repeat.name_hash;
  /* They were read with the message itself. */
  sums_at(batch, repeat.of)->count = 0;
  return repeat.of;
}

static uint32_t next_unlisted(struct batch *batch) {
  while (batch->unlisted_read < batch->unlisted_slots) {
    struct unlisted entry = batch->unlisted[batch->unlisted_read++];
    if (entry.count) {
      int64_t time_ns = now_ns();
      batch->unlisted_message.header = (struct header){.bytes = sizeof batch->unlisted_message,
                                                       .function = entry.function,
                                                       .start_ns = time_ns,
                                                       .end_ns = time_ns,
                                                       .stack = entry.stack};
      batch->unlisted_message.key = UNLISTED_NOTE;
      batch->unlisted_message.bytes = sizeof batch->unlisted_message.count;
      batch->unlisted_message.count = entry.count;
      return (uint8_t *)&batch->unlisted_message - (uint8_t *)batch;
    }
  }
  return 0;
}

uint32_t batch_next(struct batch *batch) {
  uint32_t offset = batch->read;
  if (batch->repeat_count && batch->repeats[batch->oldest_repeat].before <= offset) {
    return next_repeat(batch);
  }
  if (offset == batch->start + batch->used) {
    return next_unlisted(batch);
  }
  batch->read += message_at(batch, offset)->bytes;
  return offset;
}

#endif
