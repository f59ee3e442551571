#ifdef __linux__
#include "jvm.h"

enum { JNI_VERSION = 0x00010008, HOTSPOT_IN_NATIVE = 4 };


static int64_t state_from_env;
static void (*start_thread)(word env, word thread);

static word exported(const char *name) {
  const word *variable = dlsym(0, name);
  return variable ? *variable : 0;
}

/* From the tables that HotSpot exports for debuggers. 0 if it is not there. */
static int64_t thread_state_offset(void) {
  word type = exported("gHotSpotVMStructEntryTypeNameOffset");
  word field = exported("gHotSpotVMStructEntryFieldNameOffset");
  word stride = exported("gHotSpotVMStructEntryArrayStride");
  for (word entry = exported("gHotSpotVMStructs"); entry && *(char **)(entry + type);
       entry += stride) {
    if (!strcmp(*(char **)(entry + type), "JavaThread") &&
        !strcmp(*(char **)(entry + field), "_thread_state")) {
      return *(int64_t *)(entry + exported("gHotSpotVMStructEntryOffsetOffset"));
    }
  }
  return 0;
}

static word field_of(word env, word type, const char *name, const char *signature) {
  word field = CALL(env, GET_FIELD_ID, type, (word)name, (word)signature);
  CALL(env, EXCEPTION_CLEAR, 0);
  return field;
}

word jvm_thread_field(word env, const char *name, const char *type) {
  return field_of(env, CALL(env, FIND_CLASS, (word) "java/lang/Thread"), name, type);
}

/* HotSpot's own object for the calling thread, or for its carrier. */
static word hotspot_thread(word env) {
  word thread = 0;
  word address = jvm_thread_field(env, "eetop", "J");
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
  if (state_from_env) {
    return 1;
  }
  int64_t offset = thread_state_offset();
  start_thread = dlsym(0, "JVM_StartThread");
  if (!offset || !start_thread || !jvmti_connect(env)) {
    return 0;
  }
  /* The environment lies inside the thread. */
  word thread = hotspot_thread(env);
  if (env - thread < MAX_THREAD_BYTES && *(int32_t *)(thread + offset) == HOTSPOT_IN_NATIVE) {
    state_from_env = (int64_t)(thread + offset - env);
  }
  return state_from_env != 0;
}

enum thread_state jvm_thread_state(word *env) {
  if ((int32_t)CALL(java_vm, GET_ENV, (word)env, JNI_VERSION)) {
    return FOREIGN;
  }
  return *(volatile int32_t *)(*env + state_from_env) == HOTSPOT_IN_NATIVE ? IN_NATIVE : IN_JAVA;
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

static void *attach_and_start(void *thread) {
  word env = 0;
  struct {
    int32_t version;
    const char *name;
    word group;
  } details = {JNI_VERSION, "gpuagent-starter", 0};
  if (!(int32_t)CALL(java_vm, ATTACH_AS_DAEMON, (word)&env, (word)&details)) {
    start_thread(env, (word)thread);
    CALL(env, EXCEPTION_CLEAR, 0);
    CALL(env, DELETE_GLOBAL_REF, (word)thread);
    CALL(java_vm, DETACH_CURRENT_THREAD, 0);
  }
  return 0;
}

/* From a thread of its own, as the caller's may be in any state. */
int jvm_start_thread(word thread) {
  word starter = 0;
  return !pthread_create(&starter, 0, attach_and_start, (void *)thread) && !pthread_detach(starter);
}

#endif
