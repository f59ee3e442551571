/*
 * Hooks fill one batch while Java reads the other. No lock is held across a call.
 *
 * Threads that outrun the reader pause to give it the processor. But none depends on it: a pause
 * ends when the reader has stood still for a time that grows with the pressure, and at full
 * pressure the hooks then add their calls up themselves. That time is short for a thread that holds
 * a pinned array, or is in a critical downcall, as the reader may be waiting for just that thread.
 */
#ifdef __linux__
#include "mailbox.h"

#include "caller.h"
#include "jvm.h"

enum { STAKES = 16, CONTEXT_VERSIONS = 1024 };
/* Callers.java has the same. */
enum { NAME_SLOTS = 2048 };
enum { PATIENCE_NS = 2 * SECOND, SHORT_PATIENCE_NS = 20 * MILLISECOND, GLANCE_NS = MILLISECOND / 20 };

__thread uint32_t claimed;

static struct mutex lock;
static struct batch *filling;
static uint32_t batch_bytes, longest_message;
static uint32_t admitted_epoch, open_epoch, last_epoch;
/* By thread, roughly. Calls in different ranges are not alike. */
static uint32_t context_versions[CONTEXT_VERSIONS];
/* The names that Java has, slot for slot. */
static uint64_t told_names[NAME_SLOTS];
static word reader_env;
static int rests_lightly;
/* Calls for which there was no room at all. */
static int64_t dropped[STAKES];

static int32_t pressure, pausing, swaps, woken;
static int64_t reader_moved_ns;

/* Calls with work that are under way. The reader starts a generation when the other is over. */
static int32_t under_way[2];
static uint32_t generation;
static int64_t generation_start_ns, sent_until_ns;

uint32_t mailbox_epoch(void) { return is_forked_child() ? 0 : LOAD(admitted_epoch); }

uint32_t mailbox_context_version(int64_t thread) {
  return __atomic_load_n(&context_versions[thread % CONTEXT_VERSIONS], __ATOMIC_RELAXED);
}

uint32_t mailbox_longest_message(void) { return LOAD(longest_message); }

void mailbox_wake_reader(void) {
  if (!LOAD(woken) && !SWAP(woken, 1)) {
    wake_all(&woken);
  }
}

static int reader_is_blocked(void) {
  pthread_mutex_lock(&lock);
  int is_blocked = !filling || jvm_is_blocked(reader_env);
  pthread_mutex_unlock(&lock);
  return is_blocked;
}

/* Pauses until the next swap at most. False, at once, if the reader has been still for too long. */
static int pause_for_reader(int32_t swaps_before, int32_t at_pressure) {
  int64_t still_ns = now_ns() - LOAD(reader_moved_ns);
  int64_t left_ns = (int64_t)PATIENCE_NS * at_pressure / FULL_PRESSURE - still_ns;
  if (left_ns > 0 && jvm_may_wait_for_caller()) {
    int is_due = still_ns > (int64_t)SHORT_PATIENCE_NS * at_pressure / FULL_PRESSURE;
    left_ns = is_due && reader_is_blocked() ? 0 : MILLISECOND;
  }
  if (left_ns <= 0) {
    return 0;
  }
  /* Hundreds of threads that look often would take the reader's processor. */
  int64_t least_ns = (int64_t)ADD(pausing, 1) * GLANCE_NS;
  mailbox_wake_reader();
  sleep_while(&swaps, swaps_before, left_ns > least_ns ? left_ns : least_ns);
  ADD(pausing, -1);
  return 1;
}

/* Gives the batch with the lock taken, or 0 if that recording is over. */
static struct batch *lock_batch(uint32_t epoch) {
  pthread_mutex_lock(&lock);
  if (epoch != open_epoch) {
    pthread_mutex_unlock(&lock);
    return 0;
  }
  return filling;
}

static void unlock_batch(void) {
  int is_worth_reading = filling && batch_is_worth_reading(filling, rests_lightly);
  if (is_worth_reading && rests_lightly) {
    /* It has not stood still: it had nothing to do. */
    rests_lightly = 0;
    STORE(reader_moved_ns, now_ns());
  }
  __atomic_store_n(&pressure, filling ? batch_pressure(filling) : 0, __ATOMIC_RELEASE);
  pthread_mutex_unlock(&lock);
  if (is_worth_reading) {
    mailbox_wake_reader();
  }
}

/* Tells whether the reader is stuck. */
static int keep_pace(void) {
  for (;;) {
    int32_t swaps_before = LOAD(swaps);
    int32_t now = LOAD(pressure);
    if (!now || !pause_for_reader(swaps_before, now)) {
      return now == FULL_PRESSURE;
    }
  }
}

static void leave(const struct ticket *ticket) {
  if (ticket->signature->stake && ticket->epoch == LOAD(last_epoch)) {
    ADD(under_way[ticket->generation], -1);
  }
}

int mailbox_admit(struct ticket *ticket, const struct signature *signature) {
  uint32_t epoch = mailbox_epoch();
  /* An earlier recording may have had to leave its hook in. */
  if (!epoch || epoch != LOAD(signature->epoch) || (claimed & signature->claim)) {
    return 0;
  }
  int reader_is_stuck = keep_pace();
  *ticket = (struct ticket){signature, epoch, LOAD(generation), reader_is_stuck};
  if (signature->stake && epoch == LOAD(last_epoch)) {
    ADD(under_way[ticket->generation], 1);
  }
  /* The reader may have shut the mailbox since, and seen no call under way. */
  if (epoch != LOAD(admitted_epoch)) {
    leave(ticket);
    return 0;
  }
  return 1;
}

/* The hook's share of the work: if need be it times the oldest repeat, and adds it to its sums. */
static int make_room(uint32_t epoch) {
  struct batch *batch = lock_batch(epoch);
  if (!batch) {
    return 0;
  }
  struct repeat oldest;
  const struct sums *sums = batch_has_room(batch) ? 0 : batch_borrow_repeat(batch, &oldest);
  if (sums) {
    pthread_mutex_unlock(&lock);
    int64_t device_ns = sums->timer && oldest.handle ? sums->timer(oldest.handle) : NO_TIME;
    pthread_mutex_lock(&lock);
    batch_return_repeat(batch, &oldest, device_ns);
  }
  int has_room = batch != filling || batch_has_room(batch);
  unlock_batch();
  return has_room;
}

int mailbox_has_room(const struct ticket *ticket) {
  return !ticket->reader_is_stuck || make_room(ticket->epoch);
}

/* Needs the lock. Tells whether Java will know the name. */
static int add_caller(struct batch *batch, struct header *call, const struct header *name) {
  uint32_t version = mailbox_context_version(call->thread);
  call->thread_key =
      version || !call->stack ? stir(stir(call->name_hash, call->thread), version) | 1U : 0;
  uint64_t *told = &told_names[call->name_hash % NAME_SLOTS];
  if (*told != call->name_hash && batch_add(batch, name)) {
    *told = call->name_hash;
  }
  return *told == call->name_hash;
}

static int add_call(const struct ticket *ticket, struct header *call, const struct header *name,
                    work_timer *timer) {
  const struct signature *signature = ticket->signature;
  for (int is_stuck = 0, is_last_try = 0;;) {
    int32_t swaps_before = LOAD(swaps);
    struct batch *batch = lock_batch(ticket->epoch);
    if (!batch) {
      return 0;
    }
    int kept = (add_caller(batch, call, name) || is_stuck) &&
               batch_add_call(batch, call, signature->may_repeat, timer);
    if (!kept && is_last_try && !batch_count_call(batch, call)) {
      ADD(dropped[signature->stake], 1);
    }
    unlock_batch();
    if (kept || is_last_try) {
      return kept;
    }
    is_stuck = !pause_for_reader(swaps_before, FULL_PRESSURE);
    is_last_try = is_stuck && !(timer && call->handle && make_room(ticket->epoch));
  }
}

int mailbox_send(const struct ticket *ticket, struct message *message, work_timer *timer) {
  message->header.function = ticket->signature->function;
  const struct header *name = caller_note(message, ticket->epoch);
  int kept = add_call(ticket, &message->header, name, ticket->signature->stake ? timer : 0);
  leave(ticket);
  return kept;
}

void mailbox_await_reader(const struct header *call) {
  /* One swap may be under way, the next takes the message, and the last follows its reading. */
  enum { SWAPS = 3 };
  static uint32_t latest_stack;
  static int64_t latest_ns;
  /* Java ignores a retry. */
  if (call->stack == LOAD(latest_stack) && call->end_ns - LOAD(latest_ns) < SECOND) {
    return;
  }
  uint32_t first = LOAD(swaps);
  for (int32_t seen = (int32_t)first; (uint32_t)seen - first < SWAPS; seen = LOAD(swaps)) {
    if (!mailbox_epoch() || !pause_for_reader(seen, FULL_PRESSURE)) {
      break;
    }
  }
  STORE(latest_stack, call->stack);
  STORE(latest_ns, now_ns());
}

int mailbox_post(uint32_t epoch, const struct header *message) {
  for (;;) {
    int32_t swaps_before = LOAD(swaps);
    struct batch *batch = lock_batch(epoch);
    if (!batch) {
      return 0;
    }
    context_versions[message->thread % CONTEXT_VERSIONS] += message->function == CONTEXT_MESSAGE;
    int kept = batch_add(batch, message);
    unlock_batch();
    if (kept || !pause_for_reader(swaps_before, FULL_PRESSURE)) {
      return kept;
    }
  }
}

int mailbox_offer(uint32_t epoch, struct message *message) {
  /* The reader may use a library with ranges too. */
  if (!(claimed & OWN_THREAD)) {
    keep_pace();
  }
  const struct header *name = caller_note_thread(message);
  struct batch *batch = lock_batch(epoch);
  if (!batch) {
    return 0;
  }
  int kept = add_caller(batch, &message->header, name) && batch_add(batch, &message->header);
  unlock_batch();
  return kept;
}

/* Needs the lock, and gives it up. */
static void start_filling(void *memory) {
  filling = memory ? batch_clear(memory, batch_bytes) : 0;
  STORE(longest_message, filling ? batch_longest_message(filling) : 0);
  STORE(reader_moved_ns, now_ns());
  unlock_batch();
  ADD(swaps, 1);
  if (LOAD(pausing)) {
    wake_all(&swaps);
  }
}

#define NATIVE(name, ...) JNI_METHOD(instrumentation_natives_Mailbox_##name, ##__VA_ARGS__)

EXPORT int32_t NATIVE(open, void *first, int32_t bytes) {
  pthread_mutex_lock(&lock);
  batch_bytes = bytes;
  reader_env = env;
  memset(told_names, 0, sizeof told_names);
  memset(context_versions, 0, sizeof context_versions);
  uint32_t epoch = open_epoch = ADD(last_epoch, 1);
  for (int i = 0; i < STAKES; i++) {
    STORE(dropped[i], 0);
  }
  STORE(under_way[0], 0);
  STORE(under_way[1], 0);
  generation_start_ns = sent_until_ns = now_ns();
  start_filling(first);
  STORE(admitted_epoch, epoch);
  return (int32_t)epoch;
}

/* Without a next batch, it is the last swap. */
EXPORT void NATIVE(swap, void *next) {
  pthread_mutex_lock(&lock);
  const struct batch *filled = filling;
  open_epoch = next ? open_epoch : 0;
  start_filling(next);
  for (int is_borrowed = 1; is_borrowed;) {
    pthread_mutex_lock(&lock);
    is_borrowed = filled && batch_has_borrowers(filled);
    pthread_mutex_unlock(&lock);
    if (is_borrowed) {
      pause_ns(GLANCE_NS);
    }
  }
}

EXPORT int32_t NATIVE(next, struct batch *batch) {
  enum { MESSAGES_A_TICK = 8 };
  static uint32_t messages;
  if (ADD(messages, 1) % MESSAGES_A_TICK == 0) {
    STORE(reader_moved_ns, now_ns());
  }
  return (int32_t)batch_next(batch);
}

EXPORT int64_t NATIVE(sentUntilNs) {
  for (int i = 0; i < 2; i++) {
    int64_t time_ns = now_ns();
    if (LOAD(under_way[!generation]) <= 0) {
      sent_until_ns = generation_start_ns;
      generation_start_ns = time_ns;
      STORE(generation, !generation);
    }
  }
  return sent_until_ns;
}

EXPORT int32_t NATIVE(shut) {
  STORE(admitted_epoch, 0);
  return LOAD(under_way[0]) + LOAD(under_way[1]);
}

EXPORT void NATIVE(rest, int64_t nanoseconds, uint8_t lightly) {
  pthread_mutex_lock(&lock);
  rests_lightly = lightly;
  unlock_batch();
  sleep_while(&woken, 0, nanoseconds);
  pthread_mutex_lock(&lock);
  rests_lightly = 0;
  pthread_mutex_unlock(&lock);
  STORE(woken, 0);
}

EXPORT void NATIVE(wake) { mailbox_wake_reader(); }

EXPORT int64_t NATIVE(takeDropped, int32_t stake) { return SWAP(dropped[stake], 0); }

EXPORT void NATIVE(claim, int32_t apis) { claimed = apis; }

EXPORT void NATIVE(postContext, int64_t thread, int64_t range, int64_t span, int32_t instance,
                   int32_t kernel_class) {
  struct header message = {.bytes = sizeof message,
                           .function = CONTEXT_MESSAGE,
                           .thread = thread,
                           .handle = range,
                           .start_ns = span,
                           .end_ns = (int64_t)kernel_class << 32 | (uint32_t)instance};
  uint32_t epoch = mailbox_epoch();
  if (epoch) {
    keep_pace();
    ADD(dropped[0], !mailbox_post(epoch, &message) && epoch == mailbox_epoch());
  }
}

#endif
