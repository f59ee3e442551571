/* CUPTI's subscriber: tells Java of the CUDA calls whose callbacks it has turned on. */
#include "library.h"

#ifdef __linux__
#include "mailbox.h"

enum { DRIVER_DOMAIN = 1, RUNTIME_DOMAIN = 2, ENTER = 0, CALLBACK_IDS = 1024 };

/* A position in a signature's details. CudaFunction.java has the same. */
enum { ENDS_CONTEXT };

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
static struct signature signatures[RUNTIME_DOMAIN][CALLBACK_IDS];

/* The runtime calls the driver, and only the outermost call counts. */
static __thread struct outermost {
  uint32_t epoch, depth;
  int is_admitted;
  struct ticket ticket;
  int64_t start_ns;
} outermost;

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
  mailbox_send(&call->ticket, &message, leave_to_java);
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
  if (details->site == ENTER && call->depth++ == 0) {
    enter(call, signature);
  } else if (details->site != ENTER && call->depth && --call->depth == 0 && call->is_admitted) {
    leave(call, details);
  }
}

EXPORT word JNI_METHOD(backends_cuda_Callbacks_signatureOf, int32_t domain, uint32_t id) {
  return (word)signature_of(domain, id);
}

EXPORT void JNI_METHOD(backends_cuda_Callbacks_flushWith, void *function) { flush_all = function; }

#else

/* CUPTI wants a subscriber, though without native interception no callback is turned on. */
EXPORT void gpuagent_subscriber(void *data, int domain, uint32_t id, const void *details) {
  (void)data, (void)domain, (void)id, (void)details;
}

#endif
