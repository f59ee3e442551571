/* Notices that the program is about to use a GPU API, and holds that thread until Java is ready. */
#ifdef __linux__
#include "gpu_api.h"
#include "jvm.h"
#include "lookups.h"
#include "mailbox.h"
#include "ranges.h"

/* LibraryListener.java has the same. The other bits are the APIs'. */
enum { LIBRARY_THAT_LOOKS_UP = 8 };

/* The agent needs these while it puts its hooks in. */
#define OWN_METHODS                                                                                \
  "Java_java_ Java_sun_ Java_jdk_ Java_com_sun_ Java_dev_gpuagent_instrumentation_ "               \
  "Java_dev_gpuagent_backends_"

struct gpu_api *gpu_apis;

static int may_wait_while_loading;
static uint64_t bookmark;
/* The libraries whose use of a GPU is no news. An old list is never freed, as it may be in use. */
static const char *ignored;
static char *jdk_folder;
/* Who is meant when dlsym is called from the JVM's generated code, as LWJGL's tail call makes it. */
static const char *unnamed_caller = "";
static word unstarted_thread;
static uint32_t wanted, asked, taken, answered;
static __thread uint32_t found;
static __thread int is_unheld;

int listener_is_news(const char *path) {
  EACH_API(api) {
    if (api->may_serve_binding && api->may_serve_binding(file_name(path))) {
      return 0;
    }
  }
  return !is_among(file_name(path), LOAD(ignored));
}

static const char *file_of(const void *caller) {
  struct place place;
  return dladdr(caller, &place) ? place.file : LOAD(unnamed_caller);
}

int listener_is_jdks_file(const char *path) {
  return jdk_folder && !strncmp(path, jdk_folder, strlen(jdk_folder));
}

static const struct gpu_api *api_of(const char *function) {
  EACH_API(api) {
    if (is_among(function, api->functions)) {
      return api;
    }
  }
  return 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is an import_visitor.
static void read_import(const struct object *object, const char *name, word *slot) {
  (void)slot;
  const struct gpu_api *api = api_of(name);
  if (api && is_among(name, api->first_functions) && listener_is_news(object->file)) {
    api->expect_use();
  } else if (!strcmp(name, "dlsym") && !listener_is_jdks_file(object->file) &&
             listener_is_news(object->file) &&
             (object_mentions(object, "Java_") || object_mentions(object, "JNI_OnLoad"))) {
    found |= LIBRARY_THAT_LOOKS_UP;
  }
}

static void read_library(const struct object *object, int is_earlier) {
  if (is_among(file_name(object->file), "liblwjgl")) {
    STORE(unnamed_caller, "liblwjgl");
  }
  EACH_API(api) { found |= api->read_library(object, is_earlier); }
  if (!object_holds(object, (word)read_library)) {
    object_visit_imports(object, read_import);
  }
}

static void read_earlier_library(const struct object *object) { read_library(object, 1); }

static void read_new_library(const struct object *object) { read_library(object, 0); }

static void read_new_libraries(void) {
  objects_visit(read_new_library, &bookmark);
  EACH_API(api) {
    if (api->libraries_are_read) {
      api->libraries_are_read();
    }
  }
}

static uint32_t take_requests(void) {
  uint32_t requests = 0;
  EACH_API(api) { requests |= api->take_request(); }
  return requests;
}

/* Tells whether there was anything to ask. */
static int ask(uint32_t requests) {
  if (!requests) {
    return 0;
  }
  __atomic_or_fetch(&wanted, requests, __ATOMIC_SEQ_CST);
  uint32_t number = ADD(asked, 1);
  word thread = SWAP(unstarted_thread, 0);
  if (thread && !jvm_start_thread(thread)) {
    STORE(unstarted_thread, thread);
    STORE(answered, number);
  }
  mailbox_wake_reader();
  return 1;
}

/* Java may need a lock that this thread holds, so the wait has an end. */
static void await_answer(void) {
  const int64_t patience_ns = 10LL * SECOND;
  uint32_t number = LOAD(asked);
  for (int64_t start = now_ns();
       (int32_t)(LOAD(answered) - number) < 0 && lookups_are_heard_by(GPU_USE);
       pause_ns(MILLISECOND)) {
    if (now_ns() - start > patience_ns) {
      STORE(answered, number);
    }
  }
}

/* While a library loads, the system's lock is held, or on Java 17 the JDK's. */
static int may_wait(const char *name) {
  word env = 0;
  enum thread_state state = jvm_thread_state(&env);
  int jvm_allows = state == FOREIGN ||
                   (state == IN_NATIVE && (!jvm_is_loading_library() ||
                                           (may_wait_while_loading && is_among(name, "JNI_OnLoad"))));
  return jvm_allows && !is_unheld && !objects_is_loading();
}

void listener_look(void *library, const char *name, const void *caller) {
  if (claimed & OWN_THREAD) {
    return;
  }
  read_new_libraries();
  const struct gpu_api *api = api_of(name);
  int uses_gpu = api && listener_is_news(file_of(caller));
  if (uses_gpu && is_among(name, api->first_functions)) {
    api->expect_use();
  }
  int has_asked = ask(take_requests());
  /* A loader that is built into a library shows itself only by opening a driver. */
  if (uses_gpu && library && is_among(name, api->driver_functions) && may_wait(name)) {
    ask(api->driver_is_opened(library));
  }
  if (LOAD(answered) != LOAD(asked) && !is_among(name, OWN_METHODS) &&
      (uses_gpu || (has_asked && !api) || is_among(name, "Java_")) && may_wait(name)) {
    await_answer();
  }
}

void listener_ask(int waits) {
  if (lookups_are_heard_by(GPU_USE) && !(claimed & OWN_THREAD)) {
    ask(take_requests());
    if (waits && LOAD(answered) != LOAD(asked) && may_wait("")) {
      await_answer();
    }
  }
}

int listener_is_jdks(const void *caller) { return listener_is_jdks_file(file_of(caller)); }

static void ignore(word env, word type, word prefixes) {
  (void)type;
  char *list = jvm_text(env, prefixes);
  if (list && ignored && !strcmp(list, ignored)) {
    free(list);
  } else if (list) {
    STORE(ignored, list);
  }
}

/* Gives what it found among the libraries that are loaded already, or -1 if it cannot work. */
static int32_t start(word env, word type, word thread, word jdk, uint8_t waits_while_loading,
                     uint8_t wants_ranges) {
  (void)type;
  if (!jvm_start(env)) {
    return -1;
  }
  may_wait_while_loading = waits_while_loading;
  STORE(ranges_are_wanted, wants_ranges);
  jdk_folder = jdk_folder ? jdk_folder : jvm_text(env, jdk);
  EACH_API(api) { api->reset(); }
  STORE(wanted, 0);
  STORE(answered, LOAD(asked));
  STORE(unstarted_thread, CALL(env, NEW_GLOBAL_REF, thread));
  STORE(bookmark, 0);
  found = 0;
  objects_visit(read_earlier_library, &bookmark);
  /* Not before, or another thread's look-up would take those libraries for new. */
  lookups_listen(GPU_USE);
  ask(take_requests());
  return (int32_t)found;
}

static __attribute__((destructor)) void look_at_last(void) {
  if (lookups_are_heard_by(GPU_USE)) {
    read_new_libraries();
    take_requests();
  }
}

static void stop(word env, word type) {
  (void)type;
  look_at_last();
  lookups_stop(GPU_USE);
  EACH_API(api) {
    if (api->stop) {
      api->stop();
    }
  }
  CALL(env, DELETE_GLOBAL_REF, SWAP(unstarted_thread, 0));
}

static void request(word env, word type, uint32_t requests) {
  (void)env, (void)type;
  EACH_API(api) {
    if (requests & api->expecting_request) {
      api->expect_use();
    }
  }
  ask(take_requests());
}

static void wait_for_answer(word env, word type) {
  (void)env, (void)type;
  await_answer();
}

/* Its native frame keeps a virtual thread on this carrier. */
static void run_unheld(word env, word type, word job) {
  (void)type;
  word run = CALL(env, GET_METHOD_ID, CALL(env, GET_OBJECT_CLASS, job), (word) "run", (word) "()V");
  if (run) {
    is_unheld++;
    CALL(env, CALL_VOID_METHOD_A, job, run, 0);
    is_unheld--;
  }
}

static int32_t take(word env, word type) {
  (void)env, (void)type;
  claimed |= OWN_THREAD;
  taken = LOAD(asked);
  return (int32_t)SWAP(wanted, 0);
}

static void answer(word env, word type) {
  (void)env, (void)type;
  STORE(answered, taken);
}

void listener_link(word env) {
  static const struct native_method methods[] = {
      {"ignore", "(Ljava/lang/String;)V", ignore},
      {"start", "(Ljava/lang/Thread;Ljava/lang/String;ZZ)I", start},
      {"stop", "()V", stop},
      {"request", "(I)V", request},
      {"waitForAnswer", "()V", wait_for_answer},
      {"runUnheld", "(Ljava/lang/Runnable;)V", run_unheld},
      {"take", "()I", take},
      {"answer", "()V", answer}};
  jvm_register(env, "dev/gpuagent/instrumentation/natives/LibraryListener", methods,
               sizeof methods / sizeof *methods);
}

#endif
