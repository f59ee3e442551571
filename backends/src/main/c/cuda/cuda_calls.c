/* CUPTI's subscriber: tells Java of the CUDA calls whose callbacks it has turned on. */
#include "library.h"

#ifdef __linux__
#include "mailbox.h"

enum { DRIVER_DOMAIN = 1, RUNTIME_DOMAIN = 2, ENTER = 0 };

/* Signature.java has the same. */
enum { ENDS_CONTEXT = 10 };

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

/* The runtime calls the driver, and only the outermost call counts. */
static __thread struct outermost {
  uint32_t epoch, depth, admitted;
  int64_t start_ns;
} outermost;

static void enter(struct outermost *call, const struct shape *shape) {
  call->admitted = claimed & CLAIMS_CUDA ? 0 : mailbox_admit(shape);
  if (call->admitted && shape->role == ENDS_CONTEXT) {
    flush_all(0);
  }
  call->start_ns = now_ns();
}

static void leave(const struct outermost *call, uint32_t shape, const struct callback *details) {
  struct message message;
  int32_t result = details->result ? *details->result : 0;
  message.header = (struct header){.bytes = sizeof message.header,
                                   .shape = shape,
                                   .start_ns = call->start_ns,
                                   .end_ns = now_ns(),
                                   .result = (uint32_t)result,
                                   .handle = details->correlation};
  /* Each context needs its own copy of a module, so that is no repeat. */
  message_send(&message, call->admitted, details->parameters, !result, details->context_id);
}

EXPORT void gpuagent_subscriber(void *data, int domain, uint32_t id,
                                const struct callback *details) {
  uint32_t epoch = mailbox_epoch();
  (void)data;
  if (!epoch || (domain != DRIVER_DOMAIN && domain != RUNTIME_DOMAIN) || id >= CALLBACK_IDS) {
    return;
  }
  uint32_t shape = CL_SHAPES + (domain - DRIVER_DOMAIN) * CALLBACK_IDS + id;
  struct outermost *call = &outermost;
  /* An earlier recording may have ended inside a call. */
  if (call->epoch != epoch) {
    *call = (struct outermost){.epoch = epoch};
  }
  if (details->site == ENTER && call->depth++ == 0) {
    enter(call, &shapes[shape]);
  } else if (details->site != ENTER && call->depth && --call->depth == 0 && call->admitted) {
    leave(call, shape, details);
  }
}

EXPORT void Java_dev_gpuagent_backends_cuda_Callbacks_flushWith(word env, word type,
                                                                void *function) {
  (void)env, (void)type;
  flush_all = function;
}

#else

/* CUPTI wants a subscriber, though without the native door no callback is turned on. */
EXPORT void gpuagent_subscriber(void *data, int domain, uint32_t id, const void *details) {
  (void)data, (void)domain, (void)id, (void)details;
}

#endif
