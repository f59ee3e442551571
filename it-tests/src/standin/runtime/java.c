// JCuda's pointer and handle objects.
#include <stdio.h>

#include "machine/machine.h"
#include "runtime.h"

static jfieldID native_pointer, byte_offset, buffer_field;
static jmethodID buffer_array;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
  JNIEnv *env;
  (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
  jclass pointer, buffer;
  bool found = (pointer = (*env)->FindClass(env, "jcuda/Pointer")) &&
               (buffer = (*env)->FindClass(env, "java/nio/Buffer")) &&
               (native_pointer = (*env)->GetFieldID(env, pointer, "nativePointer", "J")) &&
               (byte_offset = (*env)->GetFieldID(env, pointer, "byteOffset", "J")) &&
               (buffer_field = (*env)->GetFieldID(env, pointer, "buffer", "Ljava/nio/Buffer;")) &&
               (buffer_array = (*env)->GetMethodID(env, buffer, "array", "()Ljava/lang/Object;"));
  return found ? JNI_VERSION_1_8 : JNI_ERR;
}

JNIEXPORT void JNICALL Java_jcuda_runtime_JCuda_setLogLevel(JNIEnv *env, jclass class, jint level) {}

jint java_throw_null(JNIEnv *env, const char *parameter) {
  char message[80];
  snprintf(message, sizeof message, "Parameter '%s' is null", parameter);
  (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/NullPointerException"), message);
  return cudaErrorInvalidValue;
}

void *java_handle(JNIEnv *env, jobject object) {
  return object ? (void *)(*env)->GetLongField(env, object, native_pointer) : NULL;
}

void java_set_handle(JNIEnv *env, jobject object, void *handle) {
  (*env)->SetLongField(env, object, native_pointer, (jlong)handle);
}

void java_set_pointer(JNIEnv *env, jobject pointer, void *address, jlong bytes_visible_to_host) {
  java_set_handle(env, pointer, address);
  (*env)->SetLongField(env, pointer, byte_offset, 0);
  if (!address || bytes_visible_to_host <= 0 || bytes_visible_to_host > INT32_MAX) return;
  jobject buffer = (*env)->NewDirectByteBuffer(env, address, bytes_visible_to_host);
  if (buffer) (*env)->SetObjectField(env, pointer, buffer_field, buffer);
}

struct target java_target(JNIEnv *env, jobject pointer) {
  struct target target = {.offset = (*env)->GetLongField(env, pointer, byte_offset)};
  void *address = java_handle(env, pointer);
  jobject buffer = (*env)->GetObjectField(env, pointer, buffer_field);
  if (!address && buffer && !(address = (*env)->GetDirectBufferAddress(env, buffer))) {
    target.array = (*env)->CallObjectMethod(env, buffer, buffer_array);
    if ((*env)->ExceptionCheck(env)) machine_abort("a Pointer to a buffer that is neither direct nor on an array");
  }
  target.offset += (intptr_t)address;
  return target;
}

void *java_pin(JNIEnv *env, struct target *target) {
  if (target->array) target->elements = (*env)->GetPrimitiveArrayCritical(env, target->array, NULL);
  return (void *)((intptr_t)target->elements + target->offset);
}

void java_unpin(JNIEnv *env, const struct target *target) {
  if (target->elements) (*env)->ReleasePrimitiveArrayCritical(env, target->array, target->elements, 0);
}
