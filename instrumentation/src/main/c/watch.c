/* Notices that the program is about to use OpenCL or CUDA, and holds that thread until Java is ready. */
#ifdef __linux__
#include "jvm.h"
#include "lookups.h"
#include "mailbox.h"
#include "objects.h"

/* What Java is asked to look at. LibraryListener.java has the same. */
enum { OPENCL_LOADERS = 1, OPENCL_DRIVER = 2, CUDA_DRIVER = 4, LIBRARY_THAT_LOOKS_UP = 8 };

/* Lists of prefixes. */
#define OPENCL_NAMES "clGetPlatformIDs clGetDeviceIDs clCreate clEnqueue clFinish"
#define DRIVER_NAMES "clIcdGetPlatformIDsKHR clGetExtensionFunctionAddress"
#define OPENCL_DRIVERS "libpocl.so libnvidia-opencl libamdocl libigdrcl libRusticlOpenCL"
#define CUDA_NAMES                                                                                 \
  "cuInit cuGetProcAddress cuLaunch cuMem cuCtx cudaMalloc cudaLaunch cudaMemcpy cudaGetDevice "   \
  "cudaSetDevice cublas cudnn cufft curand cusparse cusolver"
#define CUDA_LIBRARIES "libcudart libcublas libcudnn libcufft libcurand libcusparse libcusolver"
/* The agent needs these while it opens the door. */
#define OWN_METHODS                                                                                \
  "Java_java_ Java_sun_ Java_jdk_ Java_com_sun_ Java_dev_gpuagent_instrumentation_ "               \
  "Java_dev_gpuagent_backends_"

static int may_wait_while_loading;
static uint64_t bookmark;
/* The libraries whose use of a GPU is no news. An old list is never freed, as it may be in use. */
static const char *ignored;
static char *jdk_folder;
/* Who is meant when dlsym is called from the JVM's generated code, as LWJGL's tail call makes it. */
static const char *unnamed_caller = "";
static word unstarted_thread, driver_function;
static int cuda_expected, cuda_loaded, cuda_asked;
static uint64_t loads_when_asked;
static uint32_t wanted, asked, taken, answered;
static __thread uint32_t noticed, driver_is_new;

/* A library of CUDA's own may be working for a binding. */
static int is_news(const char *path) {
  return !is_among(file_name(path), LOAD(ignored)) &&
         (LOAD(cuda_expected) || !is_among(file_name(path), CUDA_LIBRARIES));
}

static const char *file_of(const void *caller) {
  struct place place;
  return dladdr(caller, &place) ? place.file : LOAD(unnamed_caller);
}

static int is_jdks(const char *path) {
  return jdk_folder && !strncmp(path, jdk_folder, strlen(jdk_folder));
}

static int is_gpu_name(const char *name) {
  return name[0] == 'c' && is_among(name, OPENCL_NAMES " " CUDA_NAMES);
}

static void note_gpu_name(const char *name) {
  if (name[1] == 'l') {
    noticed |= OPENCL_LOADERS;
  } else {
    STORE(cuda_expected, 1);
  }
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is an import_visitor.
static void read_import(const struct object *object, const char *name, word *slot) {
  (void)slot;
  if (!strcmp(name, "dlsym")) {
    if (!is_jdks(object->file) && is_news(object->file) &&
        (object_mentions(object, "Java_") || object_mentions(object, "JNI_OnLoad"))) {
      noticed |= LIBRARY_THAT_LOOKS_UP;
    }
  } else if (is_gpu_name(name) && is_news(object->file)) {
    note_gpu_name(name);
  }
}

static void read_library(const struct object *object) {
  if (is_among(file_name(object->file), "libcuda.so")) {
    STORE(cuda_loaded, 1);
  } else if (is_among(file_name(object->file), "liblwjgl")) {
    STORE(unnamed_caller, "liblwjgl");
  }
  driver_is_new |= is_among(file_name(object->file), OPENCL_DRIVERS);
  if (!object_holds(object, (word)read_library)) {
    object_visit_imports(object, read_import);
  }
}

/* A plugin may hand its functions over as it loads, and be at work before any look-up. */
static void read_new_libraries(void) {
  static const char line[] = "gpuagent: a library began to use OpenCL unnoticed, so its first work "
                             "is not recorded: use native=on with LD_PRELOAD=libOpenCL.so.1\n";
  driver_is_new = 0;
  objects_visit(read_library, &bookmark);
  if (driver_is_new && (noticed & OPENCL_LOADERS) && !LOAD(loads_when_asked)) {
    write(2, line, sizeof line - 1);
  }
}

static void read_earlier_library(const struct object *object) {
  read_library(object);
  if (object_mentions(object, "clGetExtensionFunctionAddress")) {
    noticed |= OPENCL_DRIVER;
  }
}

static void ask(uint32_t what) {
  __atomic_or_fetch(&wanted, what, __ATOMIC_SEQ_CST);
  uint32_t ticket = ADD(asked, 1);
  word thread = SWAP(unstarted_thread, 0);
  if (thread && !jvm_start_thread(thread)) {
    STORE(unstarted_thread, thread);
    STORE(answered, ticket);
  }
  mailbox_wake_reader();
}

/* Tells whether there was anything new to ask. */
static int ask_for_noticed(void) {
  uint64_t loads = noticed & OPENCL_LOADERS ? objects_loaded() : 0;
  uint32_t what = loads && SWAP(loads_when_asked, loads) != loads ? OPENCL_LOADERS : 0;
  if (LOAD(cuda_expected) && LOAD(cuda_loaded) && !SWAP(cuda_asked, 1)) {
    what |= CUDA_DRIVER;
  }
  noticed = 0;
  if (what) {
    ask(what);
  }
  return what != 0;
}

/* Java may need a lock that this thread holds, so the wait has an end. */
static void await_answer(void) {
  const int64_t patience_ns = 10LL * SECOND;
  uint32_t ticket = LOAD(asked);
  for (int64_t start = now_ns(); (int32_t)(LOAD(answered) - ticket) < 0 && lookups_are_heard_by(WATCH);
       pause_ns(MILLISECOND)) {
    if (now_ns() - start > patience_ns) {
      STORE(answered, ticket);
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
  return jvm_allows && !objects_is_loading();
}

void watch_look(void *library, const char *name, const void *caller) {
  if (claimed & OWN_THREAD) {
    return;
  }
  read_new_libraries();
  int opens_driver = is_among(name, DRIVER_NAMES) && library;
  int uses_gpu = (opens_driver || is_among(name, "cl cu")) && is_news(file_of(caller));
  if (uses_gpu && is_gpu_name(name)) {
    note_gpu_name(name);
  }
  int has_asked = ask_for_noticed();
  /* A loader that is built into a library shows itself only by opening a driver. */
  if (uses_gpu && opens_driver && may_wait(name)) {
    word function = (word)dlsym(library, "clGetExtensionFunctionAddress");
    if (function && SWAP(driver_function, function) != function) {
      ask(OPENCL_DRIVER);
    }
  }
  if (LOAD(answered) != LOAD(asked) &&
      (uses_gpu || (has_asked && !is_among(name, "cl cu " OWN_METHODS)) ||
       (is_among(name, "Java_") && !is_among(name, OWN_METHODS))) &&
      may_wait(name)) {
    await_answer();
  }
}

int watch_is_jdks(const void *caller) { return is_jdks(file_of(caller)); }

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
static int32_t start(word env, word type, word thread, word jdk, uint8_t waits_while_loading) {
  (void)type;
  if (!jvm_start(env)) {
    return -1;
  }
  may_wait_while_loading = waits_while_loading;
  jdk_folder = jdk_folder ? jdk_folder : jvm_text(env, jdk);
  STORE(cuda_expected, 0);
  STORE(cuda_asked, 0);
  STORE(loads_when_asked, 0);
  STORE(driver_function, 0);
  STORE(wanted, 0);
  STORE(answered, LOAD(asked));
  STORE(unstarted_thread, CALL(env, NEW_GLOBAL_REF, thread));
  STORE(bookmark, 0);
  noticed = 0;
  objects_visit(read_earlier_library, &bookmark);
  /* Not before, or another thread's look-up would take those libraries for new. */
  lookups_listen(WATCH);
  int32_t found = (int32_t)noticed | (LOAD(cuda_loaded) ? CUDA_DRIVER : 0);
  ask_for_noticed();
  return found;
}

static __attribute__((destructor)) void look_at_last(void) {
  if (lookups_are_heard_by(WATCH)) {
    read_new_libraries();
    noticed = 0;
  }
}

static void stop(word env, word type) {
  (void)type;
  look_at_last();
  lookups_stop(WATCH);
  CALL(env, DELETE_GLOBAL_REF, SWAP(unstarted_thread, 0));
}

static void request(word env, word type, int32_t what) {
  (void)env, (void)type;
  noticed = what & OPENCL_LOADERS;
  if (what & CUDA_DRIVER) {
    STORE(cuda_expected, 1);
  }
  ask_for_noticed();
}

static void wait_for_door(word env, word type) {
  (void)env, (void)type;
  await_answer();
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

static word driver(word env, word type) {
  (void)env, (void)type;
  return LOAD(driver_function);
}

void watch_link(word env) {
  static const struct native_method methods[] = {
      {"ignore", "(Ljava/lang/String;)V", ignore},
      {"start", "(Ljava/lang/Thread;Ljava/lang/String;Z)I", start},
      {"stop", "()V", stop},
      {"request", "(I)V", request},
      {"waitForDoor", "()V", wait_for_door},
      {"take", "()I", take},
      {"answer", "()V", answer},
      {"driver", "()J", driver}};
  jvm_register(env, "dev/gpuagent/instrumentation/natives/LibraryListener", methods,
               sizeof methods / sizeof *methods);
}

#endif
