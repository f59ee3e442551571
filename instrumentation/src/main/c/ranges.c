#ifdef __linux__
#include "ranges.h"

#include "jvm.h"
#include "mailbox.h"

enum { MAX_DEPTH = 32, LANES = 1024, BUSY_LANE = 1 };
/* NativeRanges.java has the same. */
enum { MAX_PATH_BYTES = 640 };
/* Short ranges without a GPU call get onto the timeline at this rate, after a first burst. */
enum { SPACING_NS = MILLISECOND / 2, BURST = 10000, LONG_NS = MILLISECOND };

struct range {
  word domain;
  /* Of one that was started, and 0 for one that was pushed. */
  uint64_t id;
  int64_t start_ns;
  int has_call;
  struct range_name name;
};

/* One thread's, outermost first. */
struct stack {
  struct stack *next;
  /* Its jvm_thread, or 0. */
  word thread;
  const int64_t *floor_ns;
  int64_t left_out;
  /* Odd while the ranges change, for other threads that read them. */
  uint32_t changes;
  uint32_t epoch, depth, too_deep;
  struct range open[MAX_DEPTH];
};

/* A started range has a lane to itself, which is its track on the timeline. */
static struct lane {
  uint64_t id;
  uint32_t epoch;
  struct range range;
} lanes[LANES];

int ranges_are_wanted;

static uint64_t last_start;
static int64_t timeline_free_ns;

static struct mutex lock;
static struct stack *stacks;
static uint32_t stack_key, has_key;
/* Beside those that the stacks count. */
static int64_t left_out;

static __thread struct stack *own;
/* Ranges from before this time are part of a Java range's path already. */
static __thread int64_t floor_ns;

static uint32_t current_epoch(void) { return LOAD(ranges_are_wanted) ? mailbox_epoch() : 0; }

int ranges_are_recorded(void) { return current_epoch() != 0; }

static void free_stack(void *ended) {
  struct stack *stack = ended;
  own = 0;
  if (is_forked_child()) {
    return;
  }
  pthread_mutex_lock(&lock);
  struct stack **link = &stacks;
  while (*link != stack) {
    link = &(*link)->next;
  }
  *link = stack->next;
  ADD(left_out, stack->left_out);
  pthread_mutex_unlock(&lock);
  free(stack);
}

static struct stack *new_stack(void) {
  struct stack *stack = calloc(1, sizeof *stack);
  pthread_mutex_lock(&lock);
  has_key = has_key || !pthread_key_create(&stack_key, free_stack);
  if (stack && has_key && !pthread_setspecific(stack_key, stack)) {
    word env = 0;
    stack->thread = jvm_thread_state(&env) == FOREIGN ? 0 : jvm_thread(env);
    stack->floor_ns = &floor_ns;
    stack->next = stacks;
    stacks = stack;
  } else {
    free(stack);
    stack = 0;
  }
  pthread_mutex_unlock(&lock);
  return stack;
}

/* The calling thread's, or 0. Between recordings, ranges close unseen. */
static struct stack *own_stack(int makes_one) {
  uint32_t epoch = own || makes_one ? current_epoch() : 0;
  struct stack *stack = epoch && !own ? (own = new_stack()) : own;
  if (!epoch || !stack) {
    return 0;
  }
  if (stack->epoch != epoch) {
    stack->epoch = epoch;
    stack->depth = stack->too_deep = 0;
  }
  return stack;
}

static void leave_out(struct stack *stack) {
  if (stack) {
    __atomic_store_n(&stack->left_out, stack->left_out + 1, __ATOMIC_RELAXED);
  } else {
    ADD(left_out, 1);
  }
}

static int has_turn(int64_t time_ns) {
  int64_t free_ns = __atomic_load_n(&timeline_free_ns, __ATOMIC_RELAXED);
  int64_t earliest_ns = time_ns - (int64_t)BURST * SPACING_NS;
  if (free_ns > time_ns) {
    return 0;
  }
  ADD(timeline_free_ns, (free_ns < earliest_ns ? earliest_ns - free_ns : 0) + SPACING_NS);
  return 1;
}

/* Lanes count from 1 here, and 0 is the thread's own track. */
static void put_on_timeline(const struct range *range, int64_t end_ns, uint32_t epoch, word lane) {
  if (!range->name.length) {
    return;
  }
  if (range->has_call || end_ns - range->start_ns >= LONG_NS || has_turn(end_ns)) {
    struct message message;
    message.header = (struct header){.bytes = sizeof message.header,
                                     .function = RANGE_MESSAGE,
                                     .start_ns = range->start_ns,
                                     .end_ns = end_ns,
                                     .handle = lane};
    message_note(&message, RANGES_NOTE, range->name.text, range->name.length);
    if (mailbox_offer(epoch, &message)) {
      return;
    }
  }
  leave_out(own);
}

static void count_change(struct stack *stack) {
  __atomic_store_n(&stack->changes, stack->changes + 1, __ATOMIC_RELEASE);
  __atomic_thread_fence(__ATOMIC_RELEASE);
}

static void remove_at(struct stack *stack, uint32_t index) {
  count_change(stack);
  for (stack->depth--; index < stack->depth; index++) {
    stack->open[index] = stack->open[index + 1];
  }
  count_change(stack);
}

/* Any thread may have ended it. */
static int has_ended(const struct range *range) {
  return range->id && LOAD(lanes[range->id % LANES].id) != range->id;
}

static void remove_ended(struct stack *stack) {
  for (uint32_t i = stack->depth; i-- > 0;) {
    if (has_ended(&stack->open[i])) {
      remove_at(stack, i);
    }
  }
}

/* Started ranges need not nest, so when they fill the stack the oldest gives way. */
static int make_room(struct stack *stack) {
  remove_ended(stack);
  for (uint32_t i = 0; stack->depth == MAX_DEPTH && i < MAX_DEPTH; i++) {
    if (stack->open[i].id) {
      remove_at(stack, i);
    }
  }
  return stack->depth < MAX_DEPTH;
}

static void set_range(struct range *range, word domain, uint64_t id, const struct range_name *name) {
  range->domain = domain;
  range->id = id;
  range->has_call = 0;
  memcpy(&range->name, name, sizeof name->length + name->length);
  range->start_ns = now_ns();
}

static int add(struct stack *stack, word domain, uint64_t id, const struct range_name *name) {
  if (stack->too_deep || (stack->depth == MAX_DEPTH && !make_room(stack))) {
    return 0;
  }
  count_change(stack);
  set_range(&stack->open[stack->depth++], domain, id, name);
  count_change(stack);
  return 1;
}

void ranges_push(word domain, const struct range_name *name) {
  struct stack *stack = own_stack(1);
  if (stack && !add(stack, domain, 0, name)) {
    stack->too_deep++;
    leave_out(stack);
  }
}

void ranges_pop(word domain) {
  struct stack *stack = own_stack(0);
  if (stack && stack->too_deep) {
    stack->too_deep--;
    return;
  }
  for (uint32_t i = stack ? stack->depth : 0; i-- > 0;) {
    if (!stack->open[i].id && stack->open[i].domain == domain) {
      put_on_timeline(&stack->open[i], now_ns(), stack->epoch, 0);
      remove_at(stack, i);
      return;
    }
  }
}

static struct lane *claim_lane(uint32_t epoch) {
  for (struct lane *lane = lanes; lane < lanes + LANES; lane++) {
    uint64_t id = LOAD(lane->id);
    if ((!id || (id != BUSY_LANE && LOAD(lane->epoch) != epoch)) && REPLACE(lane->id, id, BUSY_LANE)) {
      STORE(lane->epoch, epoch);
      return lane;
    }
  }
  return 0;
}

uint64_t ranges_start(const struct range_name *name) {
  struct stack *stack = name->length ? own_stack(1) : 0;
  struct lane *lane = stack ? claim_lane(stack->epoch) : 0;
  if (!lane) {
    if (stack) {
      leave_out(stack);
    }
    return 0;
  }
  uint64_t id = ADD(last_start, LANES) + (uint64_t)(lane - lanes);
  set_range(&lane->range, 0, id, name);
  STORE(lane->id, id);
  remove_ended(stack);
  add(stack, 0, id, name);
  return id;
}

void ranges_end(uint64_t id) {
  struct lane *lane = &lanes[id % LANES];
  if (id >= LANES && REPLACE(lane->id, id, BUSY_LANE)) {
    uint32_t epoch = current_epoch();
    if (epoch == LOAD(lane->epoch)) {
      put_on_timeline(&lane->range, now_ns(), epoch, 1 + (word)(lane - lanes));
    }
    STORE(lane->id, 0);
  }
}

/* Adds the names, each with a zero after it, and gives the new length. The innermost may not fit. */
static uint32_t add_to_path(struct stack *stack, char *path, uint32_t bytes) {
  int fits = 1;
  for (uint32_t i = 0; stack && i < stack->depth && i < MAX_DEPTH; i++) {
    struct range *range = &stack->open[i];
    if (has_ended(range)) {
      continue;
    }
    if (range->id && !range->has_call) {
      STORE(lanes[range->id % LANES].range.has_call, 1);
    }
    range->has_call = 1;
    uint32_t length = range->start_ns < *stack->floor_ns ? 0 : LOAD(range->name.length);
    fits = fits && length <= sizeof range->name.text && bytes + length < MAX_PATH_BYTES;
    if (fits && length) {
      memcpy(path + bytes, range->name.text, length);
      path[bytes + length] = 0;
      bytes += length + 1;
    }
  }
  return bytes;
}

/* One whose ranges change all the time is in none for long. */
static uint32_t path_of_other(word thread, char *path) {
  enum { TRIES = 8 };
  uint32_t bytes = 0;
  pthread_mutex_lock(&lock);
  struct stack *stack = stacks;
  while (stack && (stack->thread != thread || stack->epoch != current_epoch())) {
    stack = stack->next;
  }
  for (int tries = stack ? TRIES : 0; tries > 0; tries--) {
    uint32_t changes = LOAD(stack->changes);
    uint32_t copied = add_to_path(stack, path, 0);
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (changes % 2 == 0 && changes == LOAD(stack->changes)) {
      bytes = copied;
      break;
    }
  }
  pthread_mutex_unlock(&lock);
  return bytes;
}

void ranges_note(struct message *call, word waiter) {
  char path[MAX_PATH_BYTES];
  uint32_t bytes = add_to_path(own_stack(0), path, waiter ? path_of_other(waiter, path) : 0);
  if (bytes) {
    message_note(call, RANGES_NOTE, path, bytes);
  }
}

#define NATIVE(name, ...) JNI_METHOD(instrumentation_natives_NativeRanges_##name, ##__VA_ARGS__)

/* Gives 0 for none. With an array, it also writes the names there. */
EXPORT uint64_t NATIVE(hashOwn, word array) {
  char path[MAX_PATH_BYTES];
  uint32_t bytes = add_to_path(own_stack(0), path, 0);
  uint64_t hash = 0;
  for (uint32_t i = 0; i < bytes; i++) {
    hash = stir(hash + 1, (uint8_t)path[i]);
  }
  if (array) {
    CALL(env, SET_BYTE_ARRAY_REGION, array, 0, bytes, (word)path);
  }
  return hash;
}

EXPORT void NATIVE(setFloor, int64_t time_ns) { floor_ns = time_ns; }

EXPORT int64_t NATIVE(countLeftOut) {
  pthread_mutex_lock(&lock);
  int64_t count = LOAD(left_out);
  for (const struct stack *stack = stacks; stack; stack = stack->next) {
    count += __atomic_load_n(&stack->left_out, __ATOMIC_RELAXED);
  }
  pthread_mutex_unlock(&lock);
  return count;
}

#endif
