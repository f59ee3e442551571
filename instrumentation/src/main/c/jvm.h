/* The JVM, as a hook may use it from any thread. Nothing here runs Java code. */
#ifndef GPUAGENT_JVM_H
#define GPUAGENT_JVM_H

#include "tool.h"
#include "system.h"

/* In an FFM critical downcall a thread is still IN_JAVA, and any call of JNI or JVMTI can crash. */
enum thread_state { FOREIGN, IN_JAVA, IN_NATIVE };

/* Precedes all the rest, in a native method. False if the JVM lacks what they need. */
int jvm_start(word env);
enum thread_state jvm_thread_state(word *env);
/* Whether the thread waits inside the JVM: for a collection, a safepoint or a lock. */
int jvm_is_blocked(word env);
/* In a native method. Precedes the next. */
void jvm_find_pin_count(word env);
/* Whether the calling thread holds up collections or safepoints until its call returns. */
int jvm_may_wait_for_caller(void);
/* HotSpot's own object for the thread of that environment. */
word jvm_thread(word env);
/*
 * From the tables that HotSpot exports for debuggers: a field's offset, a static field's address,
 * or without a field the type's size. -1 if it is not there.
 */
int64_t jvm_layout(const char *type, const char *field);
word jvm_field(word env, const char *type, const char *name, const char *signature);


/* JNINativeMethod. */
struct native_method {
  const char *name, *signature;
  void *function;
};

void jvm_register(word env, const char *type, const struct native_method *methods, size_t count);

/* To be freed. */
char *jvm_text(word env, word string);
/* Whether System.load or the like has called the native code that is running. */
int jvm_is_loading_library(void);
struct job {
  const char *name;
  void (*run)(word env, word argument);
  word argument;
};

/* Runs it on a new daemon thread of the JVM's. False if there is none to be had. */
int jvm_run(struct job job);
/* Starts an unstarted Thread, and deletes the global reference to it. False if it cannot. */
int jvm_start_thread(word thread);

/* In stack_hash.c. 0 if there is none. */
uint64_t quick_stack_hash(word env);

#endif
