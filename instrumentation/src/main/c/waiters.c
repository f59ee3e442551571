/*
 * A framework's thread looks at all Java threads itself, which needs no word with the JVM. Only for
 * the stack of a call that it has not seen yet, it waits for a thread of the agent's. That one
 * starts at the first need, and keeps the list of threads.
 */
#ifdef __linux__
#include "waiters.h"

#include "caller.h"
#include "downcall.h"
#include "hotspot.h"
#include "mailbox.h"
#include "presence.h"

enum { PATIENCE_NS = SECOND / 2, REST_NS = 100 * MILLISECOND, LOOKING_SLOTS = 64 };

/* Its stack exists for as long as it is listed, as the JVM tells of its end beforehand. */
struct java_thread {
  struct java_thread *next;
  word thread, reference;
  /* False for one that may have ended before the JVM was asked to tell. */
  int will_tell;
  struct sighting sighting;
  /* Of the call whose stack is known. */
  int is_asked_about;
  uint64_t fingerprint, stack_key;
  struct identity identity;
};

/* Never held across a call to the JVM. */
static struct mutex lock;
static struct java_thread *threads;
static int is_possible, is_served, is_listed, is_ready;
static int32_t asked, answered, overdue;
/* The ids of threads that are looking for their waiters, so that a sample can tell. */
static int64_t looking[LOOKING_SLOTS];

static struct java_thread **link_to(word thread) {
  struct java_thread **link = &threads;
  while (*link && (*link)->thread != thread) {
    link = &(*link)->next;
  }
  return link;
}

/* With only_untold, one that has taken its place since stays. */
static void remove_thread(word env, word thread, int only_untold) {
  pthread_mutex_lock(&lock);
  struct java_thread **link = link_to(thread);
  struct java_thread *removed = *link && !(only_untold && (*link)->will_tell) ? *link : 0;
  *link = removed ? removed->next : *link;
  pthread_mutex_unlock(&lock);
  if (removed) {
    CALL(env, DELETE_GLOBAL_REF, removed->reference);
    free(removed);
  }
}

/* The agent's own would seem to be in frameworks, as they call CUPTI and NVML through JNA. */
static void add_thread(word env, word thread, word object, int will_tell) {
  int may_wait = thread && !caller_is_agents_thread(env, object);
  struct java_thread *added = may_wait ? calloc(1, sizeof *added) : 0;
  word reference = added ? CALL(env, NEW_GLOBAL_REF, object) : 0;
  pthread_mutex_lock(&lock);
  struct java_thread **link = link_to(thread);
  int is_new = reference && !*link && is_listed;
  if (is_new) {
    *added = (struct java_thread){.thread = thread, .reference = reference, .will_tell = will_tell};
    *link = added;
  }
  pthread_mutex_unlock(&lock);
  if (!is_new) {
    CALL(env, DELETE_GLOBAL_REF, reference);
    free(added);
  }
}

static void thread_started(word tool, word env, word object) {
  (void)tool;
  remove_thread(env, jvm_thread(env), 0);
  add_thread(env, jvm_thread(env), object, 1);
}

static void thread_ended(word tool, word env, word object) {
  (void)tool, (void)object;
  remove_thread(env, jvm_thread(env), 0);
}

static int hear_of_threads(word mode) {
  enum { THREAD_START = 52, THREAD_END = 53 };
  static void *const callbacks[] = {0, 0, thread_started, thread_ended};
  return TOOL_WORKS(SET_EVENT_CALLBACKS, (word)callbacks, sizeof callbacks) &&
         TOOL_WORKS(SET_EVENT_NOTIFICATION_MODE, mode, THREAD_END, 0) &&
         TOOL_WORKS(SET_EVENT_NOTIFICATION_MODE, mode, THREAD_START, 0);
}

static void list_threads(word env) {
  word address = jvm_field(env, "java/lang/Thread", "eetop", "J");
  int32_t count = 0;
  word *objects = 0;
  STORE(is_listed, 1);
  if (hear_of_threads(1) && TOOL_WORKS(GET_ALL_THREADS, (word)&count, (word)&objects)) {
    for (int32_t i = 0; i < count; i++) {
      add_thread(env, CALL(env, GET_LONG_FIELD, objects[i], address), objects[i], 0);
      CALL(env, DELETE_LOCAL_REF, objects[i]);
    }
    CALL(jvmti, DEALLOCATE, (word)objects);
  }
}

static void unlist_threads(word env) {
  pthread_mutex_lock(&lock);
  struct java_thread *listed = threads;
  threads = 0;
  is_listed = 0;
  pthread_mutex_unlock(&lock);
  hear_of_threads(0);
  for (struct java_thread *next = 0; listed; listed = next) {
    next = listed->next;
    CALL(env, DELETE_GLOBAL_REF, listed->reference);
    free(listed);
  }
}

/* A thread with a Java frame has yet to tell of its end. */
static void check_on(word env, word thread, word object) {
  int32_t frames = 0;
  if (!TOOL_WORKS(GET_FRAME_COUNT, object, (word)&frames)) {
    remove_thread(env, thread, 1);
  }
  pthread_mutex_lock(&lock);
  struct java_thread *listed = *link_to(thread);
  if (listed && frames) {
    listed->will_tell = 1;
  }
  pthread_mutex_unlock(&lock);
}

static uint64_t fingerprint_of(word thread, uint32_t epoch) {
  uint64_t fingerprint = downcall_fingerprint(thread);
  return fingerprint ? stir(fingerprint, epoch) : 0;
}

static void learn_stack(word env, word thread, word object, uint64_t fingerprint, uint32_t epoch) {
  struct identity identity;
  uint64_t key = caller_describe(env, object, epoch, &identity);
  pthread_mutex_lock(&lock);
  struct java_thread *listed = *link_to(thread);
  if (listed && fingerprint == fingerprint_of(thread, epoch)) {
    listed->fingerprint = fingerprint;
    listed->stack_key = key;
    listed->identity = identity;
  }
  pthread_mutex_unlock(&lock);
}

/* Takes them in the order of their addresses, as the list changes meanwhile. */
static word serve_next(word env, word after, int checks, uint32_t epoch) {
  struct java_thread *next = 0;
  pthread_mutex_lock(&lock);
  for (struct java_thread *each = threads; each; each = each->next) {
    if ((each->will_tell ? each->is_asked_about : checks) && each->thread > after &&
        (!next || each->thread < next->thread)) {
      next = each;
    }
  }
  if (!next) {
    pthread_mutex_unlock(&lock);
    return 0;
  }
  word thread = next->thread;
  word reference = next->reference;
  int is_asked_about = SWAP(next->is_asked_about, 0);
  uint64_t fingerprint = is_asked_about ? fingerprint_of(thread, epoch) : 0;
  /* The reference is borrowed, so that the thread's end does not delete it. */
  next->reference = 0;
  pthread_mutex_unlock(&lock);
  if (is_asked_about) {
    learn_stack(env, thread, reference, fingerprint, epoch);
  } else {
    check_on(env, thread, reference);
  }
  pthread_mutex_lock(&lock);
  next = *link_to(thread);
  int is_returned = next && !next->reference;
  if (is_returned) {
    next->reference = reference;
  }
  pthread_mutex_unlock(&lock);
  CALL(env, DELETE_GLOBAL_REF, is_returned ? 0 : reference);
  return thread;
}

static void serve(word env, word unused) {
  (void)unused;
  claimed |= OWN_THREAD;
  list_threads(env);
  int64_t checked_ns = now_ns() - REST_NS;
  for (uint32_t epoch = mailbox_epoch(); epoch; epoch = mailbox_epoch()) {
    int32_t number = LOAD(asked);
    int checks = now_ns() - checked_ns >= REST_NS;
    checked_ns = checks ? now_ns() : checked_ns;
    for (word thread = 0; (thread = serve_next(env, thread, checks, epoch));) {
    }
    STORE(is_ready, 1);
    STORE(answered, number);
    wake_all(&answered);
    sleep_while(&asked, number, REST_NS);
  }
  STORE(is_ready, 0);
  unlist_threads(env);
  STORE(overdue, LOAD(answered));
  STORE(is_served, 0);
}

/* False if the answer is late, as in a long collection. Nobody waits again until it has come. */
static int ask(void) {
  if (LOAD(overdue) - LOAD(answered) > 0) {
    return 0;
  }
  int32_t number = ADD(asked, 1);
  int64_t start_ns = now_ns();
  wake_all(&asked);
  for (int32_t seen = 0; number - (seen = LOAD(answered)) > 0 && mailbox_epoch();) {
    int has_server = SWAP(is_served, 1) || jvm_run((struct job){"gpuagent-waiters", serve, 0});
    if (!has_server || now_ns() - start_ns > PATIENCE_NS) {
      STORE(overdue, number);
      return 0;
    }
    sleep_while(&answered, seen, REST_NS / 10);
  }
  return 1;
}

static struct java_thread *only_one_inside(const struct framework *framework) {
  struct java_thread *found = 0;
  for (struct java_thread *each = threads; each; each = each->next) {
    enum presence presence =
        each->will_tell ? presence_of(each->thread, framework, &each->sighting) : OUTSIDE;
    if (presence == PERHAPS || (presence == INSIDE && found)) {
      return 0;
    }
    found = presence == INSIDE ? each : found;
  }
  return found;
}

/* Needs the lock. False if its stack is not known yet. */
static int note_waiter(struct message *call, const struct java_thread *waiter, uint32_t epoch) {
  if (!waiter->stack_key || !waiter->fingerprint ||
      waiter->fingerprint != fingerprint_of(waiter->thread, epoch)) {
    return 0;
  }
  int64_t id = waiter->identity.header.thread;
  /* The version keeps calls apart that are in different ranges. */
  int64_t context[] = {id, mailbox_context_version(id)};
  call->header.stack = caller_stack_number(waiter->stack_key);
  if (call->header.stack) {
    message_note(call, WAITER_NOTE, context, sizeof context);
    message_note(call, WAITER_NAME_NOTE, waiter->identity.name, waiter->identity.bytes);
  }
  return call->header.stack != 0;
}

void waiters_prepare(void) {
  STORE(is_possible, downcall_prepare());
  /* Its first use loads a library, which a hook must not wait for. */
  if (backtrace) {
    backtrace(&(void *){0}, 1);
  }
}

static int has_java_frames(void) {
  word env = 0;
  enum thread_state state = jvm_thread_state(&env);
  return state == IN_JAVA ||
         (state == IN_NATIVE && word_at(jvm_thread(env) + vm.thread_anchor, vm.anchor_sp));
}

static word find_waiter(struct message *call, const struct framework *framework, uint32_t epoch) {
  enum { MAX_QUESTIONS = 3 };
  for (int questions = 0;; questions++) {
    pthread_mutex_lock(&lock);
    int has_list = LOAD(is_ready);
    struct java_thread *waiter = has_list ? only_one_inside(framework) : 0;
    word thread = waiter && note_waiter(call, waiter, epoch) ? waiter->thread : 0;
    int is_open = !has_list || (waiter && !thread);
    if (waiter && !thread) {
      waiter->is_asked_about = 1;
    }
    pthread_mutex_unlock(&lock);
    if (!is_open || questions == MAX_QUESTIONS || !ask()) {
      return thread;
    }
  }
}

word waiters_note(struct message *call, uint32_t epoch) {
  const struct framework *framework =
      LOAD(is_possible) && !has_java_frames() ? framework_of_thread() : 0;
  if (!framework) {
    return 0;
  }
  message_note(call, LIBRARY_NOTE, framework->name, strlen(framework->name));
  int64_t id = call->header.thread;
  STORE(looking[id % LOOKING_SLOTS], id);
  word waiter = find_waiter(call, framework, epoch);
  REPLACE(looking[id % LOOKING_SLOTS], id, 0);
  return waiter;
}

EXPORT uint8_t JNI_METHOD(instrumentation_idle_NativeThreads_isInAgent, int64_t id) {
  return LOAD(looking[id % LOOKING_SLOTS]) == id;
}

#endif
