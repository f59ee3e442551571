// A JNI library that names no OpenCL library, and opens one long after it was loaded: the system's loader, or with
// OPENCL_DRIVER that driver itself, as a loader that is built into a library does.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define UNUSED __attribute__((unused))
#define NATIVE(type, name, ...) \
  JNIEXPORT type JNICALL Java_dev_gpuagent_it_natives_Late_##name(JNIEnv *env UNUSED, jclass class UNUSED, ##__VA_ARGS__)

static cl_icd_dispatch loader, *cl = &loader;
static cl_platform_id platform;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem data;

static void open_loader(void) {
  void *library = dlopen("libOpenCL.so.1", RTLD_LAZY);
#define FIND(name) loader.name = dlsym(library, #name)
  FIND(clGetPlatformIDs), FIND(clGetDeviceIDs), FIND(clCreateContext), FIND(clCreateCommandQueue);
  FIND(clCreateProgramWithSource), FIND(clBuildProgram), FIND(clCreateKernel), FIND(clCreateBuffer);
  FIND(clSetKernelArg), FIND(clEnqueueNDRangeKernel), FIND(clEnqueueReadBuffer), FIND(clFinish);
  loader.clGetPlatformIDs(1, &platform, NULL);
}

static cl_icd_dispatch *drivers_table(void) { return *(cl_icd_dispatch **)platform; }

static void open_driver(const char *file) {
  void *(*look_up)(const char *) = dlsym(dlopen(file, RTLD_LAZY), "clGetExtensionFunctionAddress");
  cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) = look_up("clIcdGetPlatformIDsKHR");
  list(1, &platform, NULL);
  cl = drivers_table();
}

NATIVE(void, open) {
  const char *source = "kernel void add(global int *data) { data[0]++; }";
  cl_device_id device;
  cl_int zero = 0;
  if (getenv("OPENCL_DRIVER")) open_driver(getenv("OPENCL_DRIVER"));
  else open_loader();
  cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = cl->clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = cl->clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = cl->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  cl->clBuildProgram(program, 1, &device, NULL, NULL, NULL);
  kernel = cl->clCreateKernel(program, "add", NULL);
  data = cl->clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zero, &zero, NULL);
  cl->clSetKernelArg(kernel, 0, sizeof(cl_mem), &data);
}

static void launch(void) {
  size_t one = 1;
  if (cl->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL)) abort();
}

static cl_int result(void) {
  cl_int value = -1;
  cl->clEnqueueReadBuffer(queue, data, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
  return value;
}

NATIVE(void, launch) { launch(); }

// Waits for its launches with the array pinned, as Aparapi does.
NATIVE(void, launchPinned, jintArray array, jint times) {
  void *pinned = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
  for (int i = 0; i < times; i++) launch();
  cl->clFinish(queue);
  (*env)->ReleasePrimitiveArrayCritical(env, array, pinned, 0);
}

NATIVE(jint, result) { return result(); }

static void *launch_five(void *unused) {
  pthread_setname_np(pthread_self(), "feeder");
  for (int i = 0; i < 5; i++) launch();
  return unused;
}

NATIVE(void, launchOnOwnThread) {
  pthread_t thread;
  pthread_create(&thread, NULL, launch_five, NULL);
  pthread_join(thread, NULL);
}

static void last_launch(void) {
  launch();
  printf("after the JVM: %s\n", result() > 0 ? "launched" : "failed");
}

NATIVE(void, launchAtExit) {
  if (atexit(last_launch)) abort();
}

static _Atomic int forking;

static void *keep_asking(void *busy) {
  while (forking) drivers_table()->clFlush(busy);
  return NULL;
}

// Each child uses a queue that is at rest, while another thread of the parent is in and out of the agent's hooks.
NATIVE(jint, fork, jint children) {
  cl_context context;
  cl_device_id device;
  pthread_t thread;
  int sound = 0;
  drivers_table()->clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
  drivers_table()->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
  forking = 1;
  pthread_create(&thread, NULL, keep_asking, cl->clCreateCommandQueue(context, device, 0, NULL));
  for (int status = 0; sound < children && !status; sound += !status) {
    pid_t child = fork();
    if (!child) {
      alarm(20);
      _exit(drivers_table()->clFlush(queue));
    }
    waitpid(child, &status, 0);
  }
  forking = 0;
  pthread_join(thread, NULL);
  return sound;
}

// The queue is held shut during a burst, as in the benchmark's other lanes.
static cl_event gate;

NATIVE(void, shutGate) {
  void *library = dlopen("libOpenCL.so.1", RTLD_LAZY);
  cl_context context;
  if (!loader.clReleaseEvent) {
    FIND(clGetCommandQueueInfo), FIND(clCreateUserEvent), FIND(clSetUserEventStatus), FIND(clReleaseEvent);
  }
  size_t one = 1;
  cl->clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
  gate = cl->clCreateUserEvent(context, NULL);
  cl->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 1, &gate, NULL);
}

NATIVE(void, openGate) {
  cl->clSetUserEventStatus(gate, CL_COMPLETE);
  cl->clFinish(queue);
  cl->clReleaseEvent(gate);
}

// A plugin's constructor may set this, and call the next.
void (*late_plugin_work)(void);

void late_look_up(void) { open_loader(); }

NATIVE(void, plugIn, jstring file) {
  if (!dlopen((*env)->GetStringUTFChars(env, file, NULL), RTLD_NOW)) abort();
  if (late_plugin_work) late_plugin_work();
}

// What follows plays another tool, and looks at what the agent has done to the process.

static cl_api_clEnqueueNDRangeKernel below;
static int seen;

static cl_int count_launch(cl_command_queue on, cl_kernel launched, cl_uint dimensions, const size_t *offset,
                           const size_t *global, const size_t *local, cl_uint n, const cl_event *after,
                           cl_event *event) {
  seen++;
  return below(on, launched, dimensions, offset, global, local, n, after, event);
}

NATIVE(void, addTool) {
  below = drivers_table()->clEnqueueNDRangeKernel;
  drivers_table()->clEnqueueNDRangeKernel = count_launch;
}

NATIVE(jint, seenByTool) { return seen; }

static int is_agents(const void *function) {
  Dl_info place;
  return function && dladdr(function, &place) && strstr(place.dli_fname, "libgpuagent");
}

NATIVE(jint, hookedEntries) {
  int count = 0;
  for (size_t i = 0; i < sizeof(cl_icd_dispatch) / sizeof(void *); i++) count += is_agents(((void **)drivers_table())[i]);
  return count;
}

NATIVE(jboolean, isRedirected) { return is_agents((void *)dlsym); }

// Only this library's own scope has the first, and only those after it the second.
int late_marker;

NATIVE(jstring, lookUps) {
  char text[64];
  dlerror();
  int own = dlsym(RTLD_DEFAULT, "late_marker") == &late_marker;
  int next = dlsym(RTLD_NEXT, "neighbour_marker") != NULL;
  int clean = dlerror() == NULL;
  int missing = dlsym(RTLD_NEXT, "late_marker") == NULL && dlerror() != NULL;
  (void)snprintf(text, sizeof text, "%d %d %d %d", own, next, clean, missing);
  return (*env)->NewStringUTF(env, text);
}
