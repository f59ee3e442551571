/* Calls into JNI and JVMTI, on every system. */
#ifndef GPUAGENT_TOOL_H
#define GPUAGENT_TOOL_H

#include "library.h"

/* Positions in the function tables of jni.h and jvmti.h. */
enum jni {
  FIND_CLASS = 6,
  EXCEPTION_CLEAR = 17,
  NEW_GLOBAL_REF = 21,
  DELETE_GLOBAL_REF = 22,
  DELETE_LOCAL_REF = 23,
  NEW_LOCAL_REF = 25,
  GET_OBJECT_CLASS = 31,
  GET_METHOD_ID = 33,
  CALL_VOID_METHOD_A = 63,
  GET_FIELD_ID = 94,
  GET_OBJECT_FIELD = 95,
  GET_INT_FIELD = 100,
  GET_LONG_FIELD = 101,
  GET_STRING_LENGTH = 164,
  NEW_STRING_UTF = 167,
  GET_STRING_UTF_CHARS = 169,
  RELEASE_STRING_UTF_CHARS = 170,
  GET_ARRAY_LENGTH = 171,
  NEW_BYTE_ARRAY = 176,
  GET_LONG_ARRAY_ELEMENTS = 188,
  RELEASE_LONG_ARRAY_ELEMENTS = 196,
  SET_BYTE_ARRAY_REGION = 208,
  REGISTER_NATIVES = 215,
  GET_JAVA_VM = 219,
  GET_STRING_REGION = 220,
  GET_ARRAY_CRITICAL = 222,
  RELEASE_ARRAY_CRITICAL = 223
};
enum invocation { DETACH_CURRENT_THREAD = 5, GET_ENV = 6, ATTACH_AS_DAEMON = 7 };
enum jvmti {
  SET_EVENT_NOTIFICATION_MODE = 1,
  GET_ALL_THREADS = 3,
  GET_FRAME_COUNT = 15,
  GET_CURRENT_THREAD = 17,
  DEALLOCATE = 46,
  GET_SOURCE_FILE_NAME = 49,
  GET_METHOD_NAME = 63,
  GET_METHOD_DECLARING_CLASS = 64,
  GET_LINE_NUMBER_TABLE = 69,
  GET_STACK_TRACE = 103,
  SET_EVENT_CALLBACKS = 121,
  ADD_CAPABILITIES = 141
};

/* jvmtiFrameInfo. */
struct frame {
  word method;
  int64_t location;
};

extern word java_vm, jvmti;
/* Rises before any class is redefined. */
extern uint32_t redefinitions;

word jvm_invoke(word interface, int index, const word arguments[5]);
#define CALL(interface, index, ...) jvm_invoke(interface, index, (const word[5]){__VA_ARGS__})
#define TOOL_WORKS(index, ...) ((int32_t)CALL(jvmti, index, __VA_ARGS__) == 0)

/* Sets java_vm and jvmti, in a native method. False if the JVM cannot name frames. */
int jvmti_connect(word env);
/* As in a stack trace, or 0 if the class has no lines. */
int32_t jvmti_line_of(struct frame frame);

#endif
