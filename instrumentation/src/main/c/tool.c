/* Takes stacks and names their frames through JVMTI. See Jvmti.java. */
#include "tool.h"

enum { JVMTI_VERSION = 0x30010200, IS_NATIVE_METHOD = 104, NATIVE_LINE = -2 };
enum { CAN_GET_SOURCE_FILE_NAME = 1U << 11U, CAN_GET_LINE_NUMBERS = 1U << 12U };

word java_vm, jvmti;
uint32_t redefinitions;

word jvm_invoke(word interface, int index, const word arguments[5]) {
  word (*const *functions)(word, word, word, word, word, word) = *(void **)interface;
  return functions[index](interface, arguments[0], arguments[1], arguments[2], arguments[3],
                          arguments[4]);
}

/* Threads that race here each get an environment, and any of those will do. */
int jvmti_connect(word env) {
  static const uint32_t capabilities[4] = {CAN_GET_SOURCE_FILE_NAME | CAN_GET_LINE_NUMBERS};
  word tool = __atomic_load_n(&jvmti, __ATOMIC_ACQUIRE);
  if (!tool && ((int32_t)CALL(env, GET_JAVA_VM, (word)&java_vm) ||
                (int32_t)CALL(java_vm, GET_ENV, (word)&tool, JVMTI_VERSION) ||
                (int32_t)CALL(tool, ADD_CAPABILITIES, (word)capabilities))) {
    return 0;
  }
  __atomic_store_n(&jvmti, tool, __ATOMIC_RELEASE);
  return 1;
}

#define NATIVE(name, ...) JNI_METHOD(instrumentation_stack_Jvmti_##name, ##__VA_ARGS__)

EXPORT uint8_t NATIVE(getEnvironment) { return jvmti_connect(env); }

EXPORT void NATIVE(countRedefinition) { __atomic_add_fetch(&redefinitions, 1, __ATOMIC_SEQ_CST); }

EXPORT int32_t NATIVE(walk, word thread, word array) {
  int32_t room = (int32_t)CALL(env, GET_ARRAY_LENGTH, array) / 2;
  word frames = CALL(env, GET_LONG_ARRAY_ELEMENTS, array, 0);
  if (!frames) {
    return 0;
  }
  int32_t count = 0;
  int works = TOOL_WORKS(GET_STACK_TRACE, thread, 0, room, frames, (word)&count);
  CALL(env, RELEASE_LONG_ARRAY_ELEMENTS, array, frames, 0);
  return works ? count : 0;
}

EXPORT word NATIVE(classOf, word method) {
  word type = 0;
  return TOOL_WORKS(GET_METHOD_DECLARING_CLASS, method, (word)&type) ? type : 0;
}

static word ask_for_text(word env, int question, word subject) {
  word text = 0;
  if (!TOOL_WORKS(question, subject, (word)&text, 0, 0)) {
    return 0;
  }
  word string = CALL(env, NEW_STRING_UTF, text);
  CALL(jvmti, DEALLOCATE, text);
  return string;
}

EXPORT word NATIVE(nameOf, word method) { return ask_for_text(env, GET_METHOD_NAME, method); }

EXPORT word NATIVE(fileOf, word type) { return ask_for_text(env, GET_SOURCE_FILE_NAME, type); }

int32_t jvmti_line_of(struct frame frame) {
  struct {
    int64_t start;
    int32_t line;
  } *lines = 0;
  int32_t count = 0;
  int32_t best = -1;
  int32_t error =
      (int32_t)CALL(jvmti, GET_LINE_NUMBER_TABLE, frame.method, (word)&count, (word)&lines);
  if (error) {
    return error == IS_NATIVE_METHOD ? NATIVE_LINE : 0;
  }
  /* The entry of a compiled method has the location -1, as a native method does. */
  int64_t location = frame.location < 0 ? 0 : frame.location;
  for (int32_t i = 0; i < count; i++) {
    if (lines[i].start <= location && (best < 0 || lines[i].start > lines[best].start)) {
      best = i;
    }
  }
  int32_t line = best < 0 ? 0 : lines[best].line;
  CALL(jvmti, DEALLOCATE, (word)lines);
  return line;
}

EXPORT int32_t NATIVE(lineOf, word method, int64_t location) {
  return jvmti_line_of((struct frame){method, location});
}
