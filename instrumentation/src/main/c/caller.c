/*
 * Who makes a call: the thread, and a number for its Java stack. The first message with a number
 * follows one that lists the stack's frames. Callers.java reads both.
 */
#ifdef __linux__
#include "caller.h"

#include "jvm.h"
#include "mailbox.h"
#include "ranges.h"
#include "waiters.h"

enum { MAX_FRAMES = 2048, PR_GET_NAME = 16, FIRST_FOREIGN_ID = 1000000000 };
enum { NUMBERS = 1U << 16U, WAYS = 8 };

struct stack_message {
  struct header header;
  struct told_frame {
    word method;
    /* Looked up at once, as the class may be redefined. */
    int64_t line;
    /* A global reference, which keeps the method from being unloaded until Java has named it. */
    word type;
  } frames[];
};

static word id_field, name_field, redefined_field;
static int takes_stacks;
/* One call in this many holds the quick hash against the JVM's own answer. 0 turns that hash off. */
static int32_t check_period;
/* An entry is one word, so that no thread sees half of one: a hash's high bits, and its number. */
static uint64_t entries[NUMBERS];
/* How many entries and numbers the budget has room for. */
static uint32_t in_use = NUMBERS;
static uint32_t last_number;

/* Kept for the calls in which the JVM cannot be asked. */
static __thread struct identity identity;
static __thread int32_t calls_until_check;

/* The names that native code has given to threads, which may be longer than the system's. */
static struct given_name {
  uint32_t thread, bytes;
  char name[MAX_NAME];
} given_names[512];
static struct mutex naming;

static struct given_name *given_name_of(uint32_t thread) {
  return &given_names[thread % (sizeof given_names / sizeof *given_names)];
}

static uint32_t system_thread(void) { return system_call(SYS_GETTID, 0, 0, 0, 0, 0, 0); }

void caller_name_thread(uint32_t id, const char *name, uint32_t bytes) {
  uint32_t thread = id == (uint32_t)pthread_self() ? system_thread() : id;
  struct given_name *given = given_name_of(thread);
  if (!is_forked_child()) {
    pthread_mutex_lock(&naming);
    STORE(given->thread, bytes ? thread : 0);
    given->bytes = bytes < MAX_NAME ? bytes : MAX_NAME;
    memcpy(given->name, name, given->bytes);
    pthread_mutex_unlock(&naming);
  }
}

static void read_thread(word env, word thread, struct identity *self) {
  self->header.thread = (int64_t)CALL(env, GET_LONG_FIELD, thread, id_field);
  word name = CALL(env, GET_OBJECT_FIELD, thread, name_field);
  int32_t length = name ? (int32_t)CALL(env, GET_STRING_LENGTH, name) : 0;
  self->header.status = length < MAX_NAME ? length : MAX_NAME;
  self->bytes = self->header.status * (int32_t)sizeof *self->name;
  if (name) {
    CALL(env, GET_STRING_REGION, name, 0, self->header.status, (word)self->name);
    CALL(env, DELETE_LOCAL_REF, name);
  }
}

static int ask_jvm(word env, struct identity *self) {
  word thread = 0;
  if (!TOOL_WORKS(GET_CURRENT_THREAD, (word)&thread) || !thread) {
    return 0;
  }
  read_thread(env, thread, self);
  /* An FFM downcall frees no local reference. */
  CALL(env, DELETE_LOCAL_REF, thread);
  return 1;
}

static void ask_system(struct identity *self) {
  self->header.thread = self->header.thread ? self->header.thread : FIRST_FOREIGN_ID + system_thread();
  uint32_t thread = self->header.thread - FIRST_FOREIGN_ID;
  const struct given_name *given = given_name_of(thread);
  self->bytes = 0;
  if (LOAD(given->thread) == thread) {
    pthread_mutex_lock(&naming);
    self->bytes = given->thread == thread ? (int32_t)given->bytes : 0;
    memcpy(self->name, given->name, self->bytes);
    pthread_mutex_unlock(&naming);
  }
  if (!self->bytes && !prctl(PR_GET_NAME, self->name)) {
    self->bytes = (int32_t)strlen((char *)self->name);
  }
  self->header.status = -self->bytes;
}

static uint64_t *ways_of(uint64_t hash) { return &entries[hash * WAYS & (LOAD(in_use) - 1)]; }

uint32_t caller_stack_number(uint64_t hash) {
  for (int i = 0; i < WAYS; i++) {
    uint64_t entry = LOAD(ways_of(hash)[i]);
    if (entry / NUMBERS == hash / NUMBERS) {
      return entry % NUMBERS;
    }
  }
  return 0;
}

static void remember(uint64_t hash, uint32_t number) {
  int way = 0;
  while (way < WAYS && LOAD(ways_of(hash)[way])) {
    way++;
  }
  STORE(ways_of(hash)[way < WAYS ? way : now_ns() / 64 % WAYS], hash / NUMBERS * NUMBERS + number);
}

/* Numbers go round. All are forgotten half a round before any is used again. */
static uint32_t new_number(void) {
  uint32_t number = 0;
  for (uint32_t count = LOAD(in_use); !number;) {
    number = ADD(last_number, 1) % count;
    for (uint32_t i = 0; number % (count / 2) == 0 && i < count; i++) {
      STORE(entries[i], 0);
    }
  }
  return number;
}

static uint32_t introduce(word env, uint32_t epoch, const struct frame *frames, int32_t count,
                          int is_inferred) {
  size_t bytes = sizeof(struct stack_message) + count * sizeof(struct told_frame);
  struct stack_message *message = calloc(1, bytes);
  if (!message) {
    return 0;
  }
  uint32_t number = new_number();
  message->header = (struct header){
      .bytes = bytes, .function = STACK_MESSAGE, .stack = number, .status = is_inferred};
  for (int32_t i = 0; i < count; i++) {
    word type = 0;
    message->frames[i] = (struct told_frame){frames[i].method, jvmti_line_of(frames[i]), 0};
    if (TOOL_WORKS(GET_METHOD_DECLARING_CLASS, frames[i].method, (word)&type)) {
      message->frames[i].type = CALL(env, NEW_GLOBAL_REF, type);
      CALL(env, DELETE_LOCAL_REF, type);
    }
  }
  int posted = mailbox_post(epoch, &message->header);
  for (int32_t i = 0; !posted && i < count; i++) {
    CALL(env, DELETE_GLOBAL_REF, message->frames[i].type);
  }
  free(message);
  return posted ? number : 0;
}

/* A method keeps its id when its class is redefined, though its lines may change. */
static uint32_t version_of(word env, word method) {
  word type = 0;
  if (!LOAD(redefinitions) || !TOOL_WORKS(GET_METHOD_DECLARING_CLASS, method, (word)&type)) {
    return 0;
  }
  uint32_t version = CALL(env, GET_INT_FIELD, type, redefined_field);
  CALL(env, DELETE_LOCAL_REF, type);
  return version;
}

/* Of the calling thread, if that is 0. Gives its number. */
static uint32_t ask_for_stack(word env, word thread, uint32_t epoch, uint64_t *key) {
  word most = mailbox_longest_message() / sizeof(struct told_frame);
  struct frame *frames = malloc(MAX_FRAMES * sizeof *frames);
  int32_t count = 0;
  uint32_t number = 0;
  most = most < MAX_FRAMES ? most : MAX_FRAMES;
  if (frames && TOOL_WORKS(GET_STACK_TRACE, thread, 0, most, (word)frames, (word)&count) && count) {
    uint64_t hash = stir(epoch, thread ? ~0ULL : 0);
    for (int32_t i = 0; i < count; i++) {
      hash = stir(stir(hash, frames[i].method), frames[i].location);
      hash = stir(hash, version_of(env, frames[i].method));
    }
    number = caller_stack_number(hash);
    if (!number) {
      number = introduce(env, epoch, frames, count, thread != 0);
      remember(number ? hash : 0, number);
    }
    *key = number ? hash : 0;
  }
  free(frames);
  return number;
}

int caller_is_agents_thread(word env, word thread) {
  static const uint16_t PREFIX[9] = u"gpuagent-";
  struct identity other;
  read_thread(env, thread, &other);
  return other.bytes >= (int32_t)sizeof PREFIX && !memcmp(other.name, PREFIX, sizeof PREFIX);
}

uint64_t caller_describe(word env, word thread, uint32_t epoch, struct identity *other) {
  uint64_t key = 0;
  read_thread(env, thread, other);
  ask_for_stack(env, thread, epoch, &key);
  return key;
}

static void take_stack(word env, uint32_t epoch, struct header *header) {
  int32_t period = LOAD(check_period);
  uint64_t quick = period ? quick_stack_hash(env) : 0;
  uint64_t hash = stir(quick, epoch);
  uint32_t believed = quick ? caller_stack_number(hash) : 0;
  if (believed && calls_until_check-- > 0) {
    header->stack = believed;
    return;
  }
  calls_until_check = believed ? period - 1 : calls_until_check;
  header->stack = ask_for_stack(env, 0, epoch, &(uint64_t){0});
  header->believed_stack = believed;
  if (quick && !believed && header->stack) {
    remember(hash, header->stack);
  }
}

/* Gives the thread's environment if the JVM may be asked about it, else 0. */
static word note_thread(struct header *message) {
  struct identity *self = &identity;
  word env = 0;
  if (jvm_thread_state(&env) != IN_NATIVE || !ask_jvm(env, self)) {
    env = 0;
    if (!self->header.thread || self->header.thread >= FIRST_FOREIGN_ID) {
      ask_system(self);
    }
  }
  size_t words = ((size_t)self->bytes + 7) / 8;
  memset((char *)self->name + self->bytes, 0, words * 8 - self->bytes);
  uint64_t hash = stir(1, (uint32_t)self->header.status);
  for (size_t i = 0; i < words * 4; i++) {
    hash = stir(hash, self->name[i]);
  }
  self->header.bytes = sizeof self->header + words * 8;
  self->header.function = NAME_MESSAGE;
  message->name_hash = self->header.name_hash = hash;
  message->thread = self->header.thread;
  return env;
}

const struct header *caller_note_thread(struct message *message) {
  note_thread(&message->header);
  return &identity.header;
}

const struct header *caller_note(struct message *message, uint32_t epoch) {
  word env = note_thread(&message->header);
  if (env && takes_stacks) {
    take_stack(env, epoch, &message->header);
  }
  word waiter = takes_stacks && !message->header.stack ? waiters_note(message, epoch) : 0;
  ranges_note(message, waiter);
  return &identity.header;
}

#define NATIVE(name, ...) JNI_METHOD(instrumentation_natives_Callers_##name, ##__VA_ARGS__)

/* The numbers are a power of two, or 0 for no stacks. */
EXPORT uint8_t NATIVE(start, uint32_t numbers) {
  takes_stacks = numbers != 0;
  STORE(in_use, numbers ? numbers : NUMBERS);
  id_field = jvm_field(env, "java/lang/Thread", "tid", "J");
  name_field = jvm_field(env, "java/lang/Thread", "name", "Ljava/lang/String;");
  redefined_field = jvm_field(env, "java/lang/Class", "classRedefinedCount", "I");
  jvm_find_pin_count(env);
  waiters_prepare();
  return id_field && name_field && redefined_field;
}

EXPORT void NATIVE(checkQuickHashEvery, int32_t calls) { STORE(check_period, calls); }

EXPORT word NATIVE(takeClass, word reference) {
  word type = CALL(env, NEW_LOCAL_REF, reference);
  CALL(env, DELETE_GLOBAL_REF, reference);
  return type;
}

#endif
