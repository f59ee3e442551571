#ifdef __linux__
#include "jvm.h"

enum { JNI_VERSION = 0x00010008, HOTSPOT_IN_NATIVE = 4, HOTSPOT_BLOCKED = 10 };

/* The environment lies inside the thread. */
static int64_t thread_from_env, state_offset;
/* Of the count of the arrays that a thread has pinned. 0 if a pin holds up no collection. */
static int64_t pin_count_offset;
static void (*start_thread)(word env, word thread);

static word exported(const char *name) {
  const word *variable = dlsym(0, name);
  return variable ? *variable : 0;
}

static int64_t size_of(const char *type) {
  word name = exported("gHotSpotVMTypeEntryTypeNameOffset");
  word stride = exported("gHotSpotVMTypeEntryArrayStride");
  for (word entry = exported("gHotSpotVMTypes"); entry && *(char **)(entry + name);
       entry += stride) {
    if (!strcmp(*(char **)(entry + name), type)) {
      return *(int64_t *)(entry + exported("gHotSpotVMTypeEntrySizeOffset"));
    }
  }
  return -1;
}

static int64_t place_of(const char *type, const char *field) {
  word type_name = exported("gHotSpotVMStructEntryTypeNameOffset");
  word field_name = exported("gHotSpotVMStructEntryFieldNameOffset");
  word stride = exported("gHotSpotVMStructEntryArrayStride");
  for (word entry = exported("gHotSpotVMStructs"); entry && *(char **)(entry + type_name);
       entry += stride) {
    if (!strcmp(*(char **)(entry + type_name), type) &&
        !strcmp(*(char **)(entry + field_name), field)) {
      int is_static = *(int32_t *)(entry + exported("gHotSpotVMStructEntryIsStaticOffset"));
      return *(int64_t *)(entry + exported(is_static ? "gHotSpotVMStructEntryAddressOffset"
                                                     : "gHotSpotVMStructEntryOffsetOffset"));
    }
  }
  return -1;
}

int64_t jvm_layout(const char *type, const char *field) {
  return field ? place_of(type, field) : size_of(type);
}

static word field_of(word env, word type, const char *name, const char *signature) {
  word field = CALL(env, GET_FIELD_ID, type, (word)name, (word)signature);
  CALL(env, EXCEPTION_CLEAR, 0);
  return field;
}

word jvm_field(word env, const char *type, const char *name, const char *signature) {
  return field_of(env, CALL(env, FIND_CLASS, (word)type), name, signature);
}

/* HotSpot's own object for the calling thread, or for its carrier. */
static word hotspot_thread(word env) {
  word thread = 0;
  word address = jvm_field(env, "java/lang/Thread", "eetop", "J");
  if (!address || !TOOL_WORKS(GET_CURRENT_THREAD, (word)&thread)) {
    return 0;
  }
  if (!CALL(env, GET_LONG_FIELD, thread, address)) {
    word carrier =
        field_of(env, CALL(env, GET_OBJECT_CLASS, thread), "carrierThread", "Ljava/lang/Thread;");
    thread = carrier ? CALL(env, GET_OBJECT_FIELD, thread, carrier) : 0;
  }
  return thread ? CALL(env, GET_LONG_FIELD, thread, address) : 0;
}

int jvm_start(word env) {
  enum { MAX_THREAD_BYTES = 1U << 14U };
  if (LOAD(thread_from_env)) {
    return 1;
  }
  state_offset = jvm_layout("JavaThread", "_thread_state");
  start_thread = dlsym(0, "JVM_StartThread");
  if (state_offset < 0 || !start_thread || !jvmti_connect(env)) {
    return 0;
  }
  word thread = hotspot_thread(env);
  if (env - thread < MAX_THREAD_BYTES && *(int32_t *)(thread + state_offset) == HOTSPOT_IN_NATIVE) {
    STORE(thread_from_env, (int64_t)(thread - env));
  }
  return LOAD(thread_from_env) != 0;
}

word jvm_thread(word env) { return env + thread_from_env; }

static int32_t in_thread(word env, int64_t offset) {
  return *(volatile int32_t *)(jvm_thread(env) + offset);
}

enum thread_state jvm_thread_state(word *env) {
  if ((int32_t)CALL(java_vm, GET_ENV, (word)env, JNI_VERSION)) {
    return FOREIGN;
  }
  return in_thread(*env, state_offset) == HOTSPOT_IN_NATIVE ? IN_NATIVE : IN_JAVA;
}

int jvm_is_blocked(word env) { return in_thread(env, state_offset) == HOTSPOT_BLOCKED; }

/* HotSpot does not export the field. It is the one that follows the pins of an array. */
void jvm_find_pin_count(word env) {
  enum { PINS = 3, MAX_FIELDS = 1024 };
  uint8_t matches[MAX_FIELDS] = {0};
  word elements[PINS];
  int64_t fields = jvm_layout("JavaThread", 0) / (int64_t)sizeof(int32_t);
  word array = CALL(env, NEW_BYTE_ARRAY, 1);
  for (int32_t pins = 1; array && pins <= PINS; pins++) {
    elements[pins - 1] = CALL(env, GET_ARRAY_CRITICAL, array, 0);
    for (int64_t i = 0; i < fields && i < MAX_FIELDS; i++) {
      if (in_thread(env, i * (int64_t)sizeof(int32_t)) == pins && ++matches[i] == PINS) {
        STORE(pin_count_offset, i * (int64_t)sizeof(int32_t));
      }
    }
  }
  for (int32_t pins = PINS; array && pins > 0; pins--) {
    CALL(env, RELEASE_ARRAY_CRITICAL, array, elements[pins - 1], 0);
  }
}

int jvm_may_wait_for_caller(void) {
  word env = 0;
  enum thread_state state = jvm_thread_state(&env);
  int64_t offset = LOAD(pin_count_offset);
  return state == IN_JAVA || (state == IN_NATIVE && offset && in_thread(env, offset));
}

void jvm_register(word env, const char *type, const struct native_method *methods, size_t count) {
  word found = CALL(env, FIND_CLASS, (word)type);
  if (found) {
    CALL(env, REGISTER_NATIVES, found, (word)methods, count);
  }
}

char *jvm_text(word env, word string) {
  word characters = CALL(env, GET_STRING_UTF_CHARS, string, 0);
  if (!characters) {
    return 0;
  }
  char *copy = strdup((char *)characters);
  CALL(env, RELEASE_STRING_UTF_CHARS, string, characters);
  return copy;
}

int jvm_is_loading_library(void) {
  struct frame top = {0};
  int32_t count = 0;
  char *name = 0;
  if (!TOOL_WORKS(GET_STACK_TRACE, 0, 0, 1, (word)&top, (word)&count) || !count ||
      !TOOL_WORKS(GET_METHOD_NAME, top.method, (word)&name, 0, 0) || !name) {
    return 0;
  }
  int loading = !strcmp(name, "load") || !strcmp(name, "load0");
  CALL(jvmti, DEALLOCATE, (word)name);
  return loading;
}

static void *attach_and_run(void *argument) {
  enum { PR_SET_NAME = 15 };
  struct job job = *(struct job *)argument;
  word env = 0;
  struct {
    int32_t version;
    const char *name;
    word group;
  } details = {JNI_VERSION, job.name, 0};
  free(argument);
  prctl(PR_SET_NAME, job.name);
  if (!(int32_t)CALL(java_vm, ATTACH_AS_DAEMON, (word)&env, (word)&details)) {
    job.run(env, job.argument);
    CALL(java_vm, DETACH_CURRENT_THREAD, 0);
  }
  return 0;
}

int jvm_run(struct job job) {
  word thread = 0;
  struct job *copy = malloc(sizeof job);
  if (copy) {
    *copy = job;
  }
  if (!copy || pthread_create(&thread, 0, attach_and_run, copy)) {
    free(copy);
    return 0;
  }
  pthread_detach(thread);
  return 1;
}

static void start_and_release(word env, word thread) {
  start_thread(env, thread);
  CALL(env, EXCEPTION_CLEAR, 0);
  CALL(env, DELETE_GLOBAL_REF, thread);
}

/* From a thread of its own, as the caller's may be in any state. */
int jvm_start_thread(word thread) {
  return jvm_run((struct job){"gpuagent-starter", start_and_release, thread});
}

#endif
