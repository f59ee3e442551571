// A JNI library that does what the agent's neighbours in a process do: it patches imports, forks and handles signals.
#include <dirent.h>
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define UNUSED __attribute__((unused))
#define NATIVE(type, name, ...)                                                                             \
  JNIEXPORT type JNICALL Java_dev_gpuagent_it_company_Neighbour_##name(JNIEnv *env UNUSED, jclass class UNUSED, \
                                                                       ##__VA_ARGS__)

NATIVE(jint, build, jstring driver, jstring compiler) {
  int (*build)(const char *) = dlsym(dlopen((*env)->GetStringUTFChars(env, driver, NULL), RTLD_NOW), "build");
  return build((*env)->GetStringUTFChars(env, compiler, NULL));
}

static struct sigaction before_tool;

static void pass_on(int number, siginfo_t *info, void *context) { before_tool.sa_sigaction(number, info, context); }

NATIVE(void, chain) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO}, &before_tool);
}

NATIVE(void, crash, jlong address) { *(volatile char *)address = 1; }

static volatile sig_atomic_t hang_ups;

static void count_hang_up(int number UNUSED) { hang_ups++; }

NATIVE(jint, hangUp) {
  (void)signal(SIGHUP, count_hang_up);
  (void)raise(SIGHUP);
  return hang_ups;
}

// This library is built without a PLT, so all its calls of dlsym go through this word.
static void **dlsym_import(void) {
  void **slot;
  __asm__("lea dlsym@GOTPCREL(%%rip), %0" : "=r"(slot));
  return slot;
}

static typeof(&dlsym) below;
static int look_ups;

static void *count_look_up(void *library, const char *name) {
  look_ups++;
  return below(library, name);
}

// As async-profiler does, it makes the page writable once, and counts on that later.
NATIVE(void, patch) {
  mprotect((void *)((uintptr_t)dlsym_import() & -(uintptr_t)getpagesize()), 1, PROT_READ | PROT_WRITE);
  below = *dlsym_import();
  *dlsym_import() = count_look_up;
}

NATIVE(void, unpatch) { *dlsym_import() = below; }

NATIVE(jlong, importAddress) { return (jlong)dlsym_import(); }

static int look_up_opencl(void) { return dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetPlatformIDs") != NULL; }

// Gives how many look-ups the patch has seen.
NATIVE(jint, lookUpOpenCl) { return look_up_opencl() ? look_ups : -1; }

static int is_alone(void) {
  int entries = 0;
  DIR *threads = opendir("/proc/self/task");
  while (threads && readdir(threads)) entries++;
  return entries == 3;
}

static _Atomic int forking;

static void *keep_looking_up(void *unused) {
  while (forking && dlsym(RTLD_DEFAULT, "getpid")) {
  }
  return unused;
}

// Each child loads a library, while another thread of the parent is in and out of dlsym.
NATIVE(jint, forkAmidLookUps, jint children) {
  int sound = 0;
  pthread_t thread;
  forking = 1;
  pthread_create(&thread, NULL, keep_looking_up, NULL);
  for (int status = 0; sound < children && !status; sound += !status) {
    pid_t child = fork();
    if (!child) {
      alarm(20);
      _exit(!dlopen("libresolv.so.2", RTLD_NOW));
    }
    waitpid(child, &status, 0);
  }
  forking = 0;
  pthread_join(thread, NULL);
  return sound;
}

// Gives how many children found OpenCL, and were left alone. The alarm turns a hang into a failure.
NATIVE(jint, fork, jint children) {
  int sound = 0;
  dlopen("libOpenCL.so.1", RTLD_NOW);
  for (int i = 0; i < children; i++) {
    int status = -1;
    pid_t child = fork();
    if (!child) {
      alarm(60);
      _exit(!(dlsym(RTLD_DEFAULT, "getpid") && look_up_opencl() && is_alone()));
    }
    sound += waitpid(child, &status, 0) == child && status == 0;
  }
  return sound;
}
