/* Libraries beside the framework of stages.c. Only the plugin is linked to it. */
#ifdef PLUGIN
void stages_warm_up(void);

/* Holds the loader's lock while it waits for a thread. */
__attribute__((constructor)) static void load(void) { stages_warm_up(); }
#elif defined(LENDER)
#include <pthread.h>

static void (*task)(void);

static void *run(void *unused) {
  task();
  return unused;
}

/* As a library of threads does. */
void lender_run(void (*given)(void)) {
  pthread_t thread = 0;
  task = given;
  pthread_create(&thread, NULL, run, NULL);
  pthread_join(thread, NULL);
}
#else
#include <dlfcn.h>
#include <fcntl.h>
#include <jni.h>
#include <pthread.h>
#include <unistd.h>

#define JOIN(name, suffix) Java_dev_gpuagent_it_ranges_Beside_##name##suffix
#define NATIVE(name, suffix, ...)                                                                  \
  JNIEXPORT void JOIN(name, suffix)(JNIEnv * env __attribute__((unused)),                          \
                                    jclass own __attribute__((unused)), ##__VA_ARGS__)

static void *of_stages(const char *name) {
  return dlsym(dlopen("libstages.so", RTLD_LAZY | RTLD_NOLOAD), name);
}

NATIVE(hold, COPY) { ((int (*)(void))of_stages("stages_hold"))(); }

/* Launches from a thread of OpenMP's, which both copies share. */
NATIVE(launchPooled, COPY, jint count) {
  void (*launch)(int) = (void (*)(int))of_stages("stages_launch");
  pthread_t caller = pthread_self();
#pragma omp parallel num_threads(2)
  if (pthread_self() != caller) {
    launch(count);
    __asm__ volatile("" ::: "memory");
  }
}

void lender_run(void (*task)(void));

static void launch_six(void) {
  ((void (*)(int))of_stages("stages_launch"))(6);
  __asm__ volatile("" ::: "memory");
}

NATIVE(launchOnLentThread, COPY) { lender_run(launch_six); }

/* Makes a file and waits until it is gone, with a buffer that keeps what earlier calls left. */
JNIEXPORT int beside_signal(void) {
  const char *path = "signal";
  char unwritten[8192];
  close(creat(path, 0600));
  while (access(path, F_OK) == 0) {
    usleep(1000);
  }
  return read(-1, unwritten, sizeof unwritten) < 0;
}
#endif
