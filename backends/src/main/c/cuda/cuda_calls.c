/* CUPTI's subscriber: tells Java of the CUDA calls whose callbacks it has turned on. */
#include "library.h"

#ifdef __linux__
#include "mailbox.h"

enum { DRIVER_DOMAIN = 1, RUNTIME_DOMAIN = 2, ENTER = 0, CALLBACK_IDS = 1024, OUT_OF_MEMORY = 2 };

/* Positions in a signature's details. CudaFunction.java has the same. */
enum { ENDS_CONTEXT, LOADS_CODE, TAKES_MEMORY };

/* The kind and the key of LocalMemory.java's input. */
enum { LOCAL_MEMORY = FIRST_OWN_KIND };

/* CUpti_CallbackData of cupti_callbacks.h. */
struct callback {
  int32_t site;
  const char *function;
  const word *parameters;
  const int32_t *result;
  const char *symbol;
  void *context;
  uint32_t context_id;
  uint64_t *correlation_data;
  uint32_t correlation;
};

static int32_t (*flush_all)(uint32_t flags);
static int32_t (*function_attribute)(int32_t *value, int32_t attribute, word function);
static int32_t (*function_of_kernel)(word *function, word kernel);
static int32_t (*current_device)(int32_t *ordinal);
/* A new module's functions may get the handles of an earlier one's. */
static uint32_t loads;
static struct signature signatures[RUNTIME_DOMAIN][CALLBACK_IDS];

/* The runtime calls the driver, and only the outermost call counts. */
static __thread struct outermost {
  uint32_t epoch, depth;
  int is_admitted;
  struct ticket ticket;
  int64_t start_ns;
  /* One more than that of the launched kernel's threads, or 0. */
  word local_bytes;
} outermost;

static word ask_local_bytes(word function) {
  enum { LOCAL_SIZE_BYTES = 3 };
  int32_t bytes = 0;
  int has_told = !function_attribute(&bytes, LOCAL_SIZE_BYTES, function) ||
                 (function_of_kernel && !function_of_kernel(&function, function) &&
                  !function_attribute(&bytes, LOCAL_SIZE_BYTES, function));
  return has_told ? (word)bytes + 1 : 0;
}

/* Of a function or a library's kernel that a launch has just taken. */
static word local_bytes_of(word function) {
  enum { KNOWN = 1024, ANSWER_BITS = 20 };
  /* Each is a hash of what was asked, and below that the answer. */
  static uint64_t known[KNOWN];
  uint64_t hash = stir(stir(LOAD(loads), function), function);
  uint64_t entry = LOAD(known[hash % KNOWN]);
  uint64_t answer_mask = ((uint64_t)1 << ANSWER_BITS) - 1;
  if ((entry ^ hash) & ~answer_mask) {
    entry = (hash & ~answer_mask) | (ask_local_bytes(function) & answer_mask);
    STORE(known[hash % KNOWN], entry);
  }
  return entry & answer_mask;
}

/* At the end of any call, be it the outermost or the driver's within that. */
static void follow(struct outermost *call, const struct signature *signature,
                   const struct callback *details) {
  const struct input *input = &signature->inputs[0];
  if (signature->details[LOADS_CODE]) {
    ADD(loads, 1);
  } else if (call->is_admitted && (int)input->kind == LOCAL_MEMORY && input->argument != RESULT &&
             details->parameters && details->result && !*details->result) {
    call->local_bytes = local_bytes_of(details->parameters[input->argument]);
  }
}

/* A work_timer. Only Java reads CUPTI's records. */
static int64_t leave_to_java(word correlation) {
  (void)correlation;
  return UNFINISHED;
}

static void enter(struct outermost *call, const struct signature *signature) {
  call->is_admitted = mailbox_admit(&call->ticket, signature);
  if (call->is_admitted && signature->details[ENDS_CONTEXT]) {
    flush_all(0);
  }
  call->local_bytes = 0;
  call->start_ns = now_ns();
}

static void leave(const struct outermost *call, const struct callback *details) {
  struct message message;
  int32_t status = details->result ? *details->result : 0;
  message.header = (struct header){.bytes = sizeof message.header,
                                   .start_ns = call->start_ns,
                                   .end_ns = now_ns(),
                                   .handle = details->correlation,
                                   .status = status};
  if (details->parameters) {
    /* Each context needs its own copy of a module, so that is not the same source again. */
    message_note_inputs(&message, call->ticket.signature, details->parameters, 0, !status,
                        details->context_id);
  }
  if (call->local_bytes) {
    message_note(&message, LOCAL_MEMORY, &call->local_bytes, sizeof call->local_bytes);
  }
  int32_t ordinal = 0;
  if ((call->ticket.signature->details[TAKES_MEMORY] || status == OUT_OF_MEMORY) &&
      !current_device(&ordinal)) {
    message_note(&message, OWN_NOTE, &(word){(word)ordinal}, sizeof(word));
  }
  mailbox_send(&call->ticket, &message, leave_to_java);
  if (status == OUT_OF_MEMORY) {
    mailbox_await_reader(&message.header);
  }
}

static struct signature *signature_of(int domain, uint32_t id) {
  int is_known = (domain == DRIVER_DOMAIN || domain == RUNTIME_DOMAIN) && id < CALLBACK_IDS;
  return is_known ? &signatures[domain - DRIVER_DOMAIN][id] : 0;
}

EXPORT void gpuagent_subscriber(void *data, int domain, uint32_t id,
                                const struct callback *details) {
  (void)data;
  const struct signature *signature = signature_of(domain, id);
  struct outermost *call = &outermost;
  uint32_t epoch = mailbox_epoch();
  if (!signature || is_forked_child()) {
    return;
  }
  /* An earlier recording may have ended inside a call. */
  if (epoch && call->epoch != epoch) {
    *call = (struct outermost){.epoch = epoch};
  }
  if (details->site != ENTER && call->depth) {
    follow(call, signature, details);
  }
  if (details->site == ENTER && call->depth++ == 0) {
    enter(call, signature);
  } else if (details->site != ENTER && call->depth && --call->depth == 0 && call->is_admitted) {
    leave(call, details);
  }
}

EXPORT word JNI_METHOD(backends_cuda_Callbacks_signatureOf, int32_t domain, uint32_t id) {
  return (word)signature_of(domain, id);
}

EXPORT void JNI_METHOD(backends_cuda_Callbacks_use, void *flush, void *device, void *attribute,
                       void *of_kernel) {
  current_device = device;
  flush_all = flush;
  function_attribute = attribute;
  function_of_kernel = of_kernel;
  ADD(loads, 1);
}

#else

/* CUPTI wants a subscriber, though without native interception no callback is turned on. */
EXPORT void gpuagent_subscriber(void *data, int domain, uint32_t id, const void *details) {
  (void)data, (void)domain, (void)id, (void)details;
}

#endif
