/* A framework for Stages.java: it names its stages with NVTX, and has a worker thread. */
#include <cuda.h>
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifdef SHARED_NVTX
#include <nvToolsExt.h>
#else
#include <nvtx3/nvToolsExt.h>
#endif

#define NATIVE(type, name, ...)                                                                    \
  JNIEXPORT type Java_dev_gpuagent_it_ranges_Stages_##name(JNIEnv *env __attribute__((unused)),     \
                                                           jclass own __attribute__((unused)), ##__VA_ARGS__)

enum { THOUGHTS = 50 };

static CUcontext context;
static CUfunction kernel;
static nvtxDomainHandle_t domain;
static nvtxStringHandle_t registered;

static struct {
  pthread_mutex_t turn;
  sem_t begun, done;
  int launches;
} worker = {.turn = PTHREAD_MUTEX_INITIALIZER};
static sem_t arrived, released;

static void check(CUresult result) {
  if (result) {
    (void)fprintf(stderr, "CUDA error %d\n", result);
    abort();
  }
}

static double seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void launch(int count) {
  check(cuCtxSetCurrent(context));
  for (int i = 0; i < count; i++) {
    check(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
  }
}

static void *work(void *unused) {
  nvtxNameOsThreadA(gettid(), "stages worker \xc3\xa9");
  while (!sem_wait(&worker.begun)) {
    nvtxRangePushA("batch");
    launch(worker.launches);
    nvtxRangePop();
    sem_post(&worker.done);
  }
  return unused;
}

static nvtxEventAttributes_t event(nvtxMessageType_t type, nvtxMessageValue_t message) {
  return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                 .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                 .messageType = type,
                                 .message = message};
}

NATIVE(void, open, jstring ptx) {
  CUmodule module = NULL;
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));
  check(cuModuleLoadData(&module, (*env)->GetStringUTFChars(env, ptx, NULL)));
  check(cuModuleGetFunction(&kernel, module, "nothing"));
}

NATIVE(void, launch, jint count) { launch(count); }

/* Only this library's own search path leads there. */
NATIVE(jboolean, opensNeighbour) { return dlopen("libtool.so", RTLD_LAZY) != NULL; }

NATIVE(void, finish) { check(cuCtxSynchronize()); }

NATIVE(jint, push, jstring name) {
  const char *text = (*env)->GetStringUTFChars(env, name, NULL);
  int level = nvtxRangePushA(text);
  (*env)->ReleaseStringUTFChars(env, name, text);
  return level;
}

NATIVE(jint, pop) { return nvtxRangePop(); }

NATIVE(jlong, start, jstring name) {
  const char *text = (*env)->GetStringUTFChars(env, name, NULL);
  nvtxRangeId_t id = nvtxRangeStartA(text);
  (*env)->ReleaseStringUTFChars(env, name, text);
  return (jlong)id;
}

NATIVE(void, end, jlong id) { nvtxRangeEnd(id); }

NATIVE(void, registerNames) {
  domain = nvtxDomainCreateA("model");
  registered = nvtxDomainRegisterStringA(domain, "registered");
}

/* Leaves no room for the names that come after. */
NATIVE(void, registerMany) {
  for (int i = 0; i < 20000; i++) {
    char name[32];
    (void)snprintf(name, sizeof name, "name %d", i);
    registered = nvtxDomainRegisterStringA(domain, name);
  }
}

/* Each kind of range gets another number of launches. */
NATIVE(void, tour) {
  nvtxEventAttributes_t plain = event(NVTX_MESSAGE_TYPE_ASCII, (nvtxMessageValue_t){.ascii = "a/b"});
  nvtxEventAttributes_t known =
      event(NVTX_MESSAGE_TYPE_REGISTERED, (nvtxMessageValue_t){.registered = registered});
  nvtxRangePushW(L"wide \u00e9\u4e16\U0001F600");
  launch(1);
  nvtxRangePop();
  nvtxRangePushEx(&plain);
  launch(2);
  nvtxDomainRangePushEx(domain, &known);
  launch(4);
  nvtxDomainRangePop(domain);
  nvtxRangePop();
  nvtxRangeId_t id = nvtxDomainRangeStartEx(domain, &plain);
  launch(8);
  nvtxDomainRangeEnd(domain, id);
  nvtxMarkA("no range");
  nvtxRangePop();
  launch(16);
}

/* Each domain has a stack of its own. */
NATIVE(void, crossDomains) {
  nvtxEventAttributes_t inner = event(NVTX_MESSAGE_TYPE_ASCII, (nvtxMessageValue_t){.ascii = "late"});
  nvtxRangePushA("early");
  nvtxDomainRangePushEx(domain, &inner);
  nvtxRangePop();
  launch(3);
  nvtxDomainRangePop(domain);
}

/* Every range has a name of its own, if they are numbered. */
NATIVE(void, flood, jint ranges, jint launch_every, jboolean numbered) {
  char name[32] = "tiny";
  for (int i = 1; i <= ranges; i++) {
    if (numbered) {
      (void)snprintf(name, sizeof name, "tiny %d", i);
    }
    nvtxRangePushA(name);
    if (i % launch_every == 0) {
      launch(1);
    }
    nvtxRangePop();
  }
}

NATIVE(void, startWorker) {
  pthread_t thread = 0;
  sem_init(&worker.begun, 0, 0);
  sem_init(&worker.done, 0, 0);
  sem_init(&arrived, 0, 0);
  sem_init(&released, 0, 0);
  pthread_create(&thread, NULL, work, NULL);
}

/* Those named stages_ are for JNA, FFM and beside.c too. */
JNIEXPORT void stages_run(int launches) {
  nvtxRangePushA("run");
  pthread_mutex_lock(&worker.turn);
  worker.launches = launches;
  sem_post(&worker.begun);
  sem_wait(&worker.done);
  pthread_mutex_unlock(&worker.turn);
  nvtxRangePop();
}

/* Stays inside the library until it is released. */
JNIEXPORT int stages_hold(void) {
  sem_post(&arrived);
  return sem_wait(&released) == 0;
}

NATIVE(void, run, jint launches) { stages_run(launches); }

NATIVE(void, hold) { stages_hold(); }

JNIEXPORT int stages_call_back(void (*callback)(void)) {
  callback();
  return 1;
}

NATIVE(void, callBack) {
  (*env)->CallStaticVoidMethod(env, own, (*env)->GetStaticMethodID(env, own, "calledBack", "()V"));
}

NATIVE(void, awaitHolder) { sem_wait(&arrived); }

NATIVE(void, release) { sem_post(&released); }

JNIEXPORT void stages_launch(int count) { launch(count); }

static void *warm_up(void *unused) {
  nvtxRangePushA("warm-up");
  nvtxRangePop();
  return unused;
}

JNIEXPORT void stages_warm_up(void) {
  pthread_t thread = 0;
  pthread_create(&thread, NULL, warm_up, NULL);
  pthread_join(thread, NULL);
}

JNIEXPORT int stages_leave_addresses(void) {
  enum { COUNT = 1024 };
  void (*volatile addresses[COUNT])(int);
  for (int i = 0; i < COUNT; i++) {
    addresses[i] = launch;
  }
  return addresses[0] != NULL;
}

/* Leaves the device idle while it computes, or sleeps. */
JNIEXPORT void stages_think(int rounds, int sleeps) {
  for (int i = 0; i < rounds; i++) {
    launch(1);
    if (sleeps) {
      usleep(20000);
    }
    for (double start = seconds(); !sleeps && seconds() - start < 0.02;) {
    }
  }
  launch(1);
}

static void *think(void *sleeps) {
  pthread_setname_np(pthread_self(), "thinker");
  stages_think(THOUGHTS, sleeps != NULL);
  return NULL;
}

NATIVE(void, think) { stages_think(THOUGHTS, 0); }

NATIVE(void, thinkOnThread, jboolean sleeps, jboolean waits) {
  pthread_t thread = 0;
  pthread_create(&thread, NULL, think, sleeps ? &context : NULL);
  if (waits) {
    pthread_join(thread, NULL);
  }
}

static void *work_later(void *path) {
  while (access(path, F_OK) != 0) {
    usleep(1000);
  }
  stages_run(5);
  unlink(path);
  return NULL;
}

/* The worker launches five kernels once that file is there, and then the file goes. */
NATIVE(void, runOnSignal, jstring path) {
  pthread_t thread = 0;
  pthread_create(&thread, NULL, work_later, (void *)(*env)->GetStringUTFChars(env, path, NULL));
}
