// What NVIDIA's own libcupti does without a GPU. Its iterator checks the size of every record that we write.
#include <dlfcn.h>
#include <pthread.h>

#include "activity.h"

static struct {
  typeof(cuptiActivityGetNextRecord) *next_record;
  typeof(cuptiGetResultString) *result_string;
  typeof(cuptiGetErrorMessage) *error_message;
  typeof(cuptiGetCallbackName) *callback_name;
} real;

static pthread_once_t once = PTHREAD_ONCE_INIT;

static void load(void) {
  // Deep binding keeps its calls to itself from reaching our functions of the same names.
  void *library = dlopen(REAL_CUPTI, RTLD_LAZY | RTLD_LOCAL | RTLD_DEEPBIND);
  if (!library) machine_abort("%s", dlerror());
  real.next_record = dlsym(library, "cuptiActivityGetNextRecord");
  real.result_string = dlsym(library, "cuptiGetResultString");
  real.error_message = dlsym(library, "cuptiGetErrorMessage");
  real.callback_name = dlsym(library, "cuptiGetCallbackName");
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **record) {
  pthread_once(&once, load);
  return real.next_record(buffer, used, record);
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text) {
  pthread_once(&once, load);
  return real.result_string(result, text);
}

CUptiResult cuptiGetErrorMessage(CUptiResult result, const char **text) {
  pthread_once(&once, load);
  return real.error_message(result, text);
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name) {
  pthread_once(&once, load);
  return real.callback_name(domain, cbid, name);
}
