/* Hooks append to one of two buffers while Java reads the other. No lock is held across a call. */
#ifdef __linux__
#include "mailbox.h"

#include "jvm.h"

enum { STAKES = 16, OPENCL_WORK = 1, FUTEX_WAIT = 128, FUTEX_WAKE = 129 };

struct shape shapes[SHAPES];
__thread uint32_t claimed;

static struct mutex lock;
static uint8_t *buffer;
static uint32_t capacity, used;
static uint32_t admitted_epoch, open_epoch, last_epoch;
/* Calls under way that will have an event for Java to release. */
static int32_t enqueuing;
static int32_t woken, reader_is_stuck;
static int64_t dropped[STAKES];

uint32_t mailbox_epoch(void) { return is_forked_child() ? 0 : LOAD(admitted_epoch); }

void mailbox_wake_reader(void) {
  if (!SWAP(woken, 1)) {
    system_call(SYS_FUTEX, (word)&woken, FUTEX_WAKE, 1, 0, 0, 0);
  }
}

/* A thread that is still in Java would keep the reader at a safepoint. */
static void await_room(void) {
  word env = 0;
  if (jvm_thread_state(&env) == IN_JAVA) {
    return;
  }
  for (int64_t start = now_ns(); LOAD(used) > capacity / 2 && !LOAD(reader_is_stuck);
       pause_ns(MILLISECOND / 20)) {
    STORE(reader_is_stuck, now_ns() - start > SECOND);
  }
}

uint32_t mailbox_admit(const struct shape *shape) {
  if (LOAD(used) > capacity / 2 && mailbox_epoch()) {
    await_room();
  }
  if (shape->stake == OPENCL_WORK) {
    ADD(enqueuing, 1);
  }
  uint32_t epoch = mailbox_epoch();
  /* The rest is for the calls that are under way. */
  if (!epoch || LOAD(used) > capacity / 8 * 7) {
    mailbox_leave(shape, epoch != 0);
    return 0;
  }
  return epoch;
}

void mailbox_leave(const struct shape *shape, int lost) {
  if (lost) {
    ADD(dropped[shape->stake], 1);
  }
  if (shape->stake == OPENCL_WORK) {
    ADD(enqueuing, -1);
  }
}

int mailbox_post(uint32_t epoch, const struct header *message) {
  pthread_mutex_lock(&lock);
  uint32_t before = used;
  int fits = epoch == open_epoch && message->bytes <= capacity - before;
  if (fits) {
    memcpy(buffer + before, message, message->bytes);
    __atomic_store_n(&used, before + message->bytes, __ATOMIC_RELEASE);
  }
  int filling = before > capacity / 4;
  pthread_mutex_unlock(&lock);
  if (filling && !LOAD(woken)) {
    mailbox_wake_reader();
  }
  return fits;
}

void message_note(struct message *message, int32_t key, const void *value, size_t bytes) {
  /* A long note leaves room for the arguments and the thread's name. */
  enum { MAX_NOTE_BYTES = 768 };
  size_t room = sizeof *message - message->header.bytes;
  int32_t head[2] = {key, (int32_t)(bytes < MAX_NOTE_BYTES ? bytes : MAX_NOTE_BYTES)};
  size_t padded = ((size_t)head[1] + 7) / 8 * 8;
  if (sizeof head + padded <= room) {
    uint8_t *end = (uint8_t *)message + message->header.bytes;
    *(uint64_t *)(end + padded) = 0;
    memcpy(end, head, sizeof head);
    memcpy(end + sizeof head, value, head[1]);
    message->header.bytes += sizeof head + padded;
  }
}

void message_note_hash(struct message *message, int32_t key, uint64_t seed, const uint8_t *value,
                       size_t bytes) {
  for (size_t i = 0; i < bytes; i++) {
    seed = stir(seed, value[i]);
  }
  message_note(message, key, &seed, sizeof seed);
}

/* A binary read as text ends at its first zero, and then all binaries look alike. */
static int is_text(const uint8_t *bytes) {
  for (int i = 0; i < 8 && bytes[i]; i++) {
    if (bytes[i] < '\t' || bytes[i] == 0x7F) {
      return 0;
    }
  }
  return bytes[0] != 0;
}

void message_send(struct message *message, uint32_t epoch, const word *arguments, int succeeded,
                  uint64_t seed) {
  const struct shape *shape = &shapes[message->header.shape];
  for (int i = 0; succeeded && arguments && i < MAX_NOTES && shape->notes[i].kind; i++) {
    const struct note *note = &shape->notes[i];
    const uint8_t *value = note->kind < INFO ? (uint8_t *)arguments[note->argument] : 0;
    if (value && note->kind != TEXT_HASH) {
      size_t count = note->kind == WORDS ? (uint32_t)note->detail : (uint32_t)arguments[note->detail];
      message_note(message, note->key, value, count * sizeof(word));
    } else if (value && is_text(value)) {
      message_note_hash(message, note->key, seed, value, strlen((const char *)value));
    }
  }
  if (arguments) {
    message_note(message, ARGUMENTS_KEY, arguments, shape->arity * sizeof(word));
  }
  caller_describe(message, epoch);
  mailbox_leave(shape, !mailbox_post(epoch, &message->header) && epoch == mailbox_epoch());
}

#define NATIVE(name, ...)                                                                          \
  Java_dev_gpuagent_instrumentation_natives_Mailbox_##name(word env __attribute__((unused)),                 \
                                                 word type __attribute__((unused)), ##__VA_ARGS__)

EXPORT word NATIVE(shapes) { return (word)shapes; }

EXPORT void NATIVE(open, uint8_t *first, int32_t bytes) {
  pthread_mutex_lock(&lock);
  buffer = first;
  capacity = bytes;
  STORE(used, 0);
  STORE(reader_is_stuck, 0);
  for (int i = 0; i < STAKES; i++) {
    STORE(dropped[i], 0);
  }
  open_epoch = ++last_epoch;
  STORE(admitted_epoch, open_epoch);
  pthread_mutex_unlock(&lock);
}

/* Gives the length of the buffer that was being filled. Without a next one, it is the last. */
EXPORT int32_t NATIVE(swap, uint8_t *next) {
  pthread_mutex_lock(&lock);
  buffer = next;
  open_epoch = next ? open_epoch : 0;
  int32_t bytes = (int32_t)SWAP(used, 0);
  STORE(reader_is_stuck, 0);
  pthread_mutex_unlock(&lock);
  return bytes;
}

/* Admits no more calls, and gives the number of enqueues that are still under way. */
EXPORT int32_t NATIVE(shut) {
  STORE(admitted_epoch, 0);
  return LOAD(enqueuing);
}

EXPORT void NATIVE(rest, int64_t nanoseconds) {
  struct time most = {0, nanoseconds};
  system_call(SYS_FUTEX, (word)&woken, FUTEX_WAIT, 0, (word)&most, 0, 0);
  STORE(woken, 0);
}

EXPORT void NATIVE(wake) { mailbox_wake_reader(); }

EXPORT int64_t NATIVE(takeDropped, int32_t stake) { return SWAP(dropped[stake], 0); }

EXPORT void NATIVE(claim, int32_t apis) { claimed = apis; }

EXPORT void NATIVE(postContext, int64_t thread, int64_t range, int64_t rest) {
  static const struct shape plain;
  struct header message = {.bytes = sizeof message,
                           .shape = CONTEXT_SHAPE,
                           .thread = thread,
                           .result = range,
                           .handle = rest};
  uint32_t epoch = mailbox_admit(&plain);
  if (epoch) {
    mailbox_leave(&plain, !mailbox_post(epoch, &message) && epoch == mailbox_epoch());
  }
}

#endif
