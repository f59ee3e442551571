/* What a hook tells Java of one call. */
#ifndef GPUAGENT_MESSAGE_H
#define GPUAGENT_MESSAGE_H

#include "system.h"

enum { MAX_INPUTS = 6, RESULT = -1 };

/* A function as its GpuFunction describes it. Mailbox.java fills it. */
struct signature {
  /* The recording for which it was filled. */
  uint32_t epoch;
  int32_t function, stake;
  uint32_t claim;
  /* Whether alike calls mean the same in any order. */
  int32_t may_repeat;
  /* Only the function's API knows what these mean, and the kinds from FIRST_OWN_KIND on. */
  int32_t details[4];
  struct input {
    enum {
      NO_INPUT,
      NUMBER,
      WORDS,
      COUNTED_WORDS,
      TEXT_HASH,
      /* Uploads.java says what these mean. */
      UPLOAD,
      CHANGES_BUFFER,
      CHANGES_MEMORY,
      MAKES_MEMORY,
      FIRST_OWN_KIND
    } kind;
    int32_t key, argument, detail;
  } inputs[MAX_INPUTS];
};

/* Message.java has the same. */
enum { STACK_MESSAGE = -1, CONTEXT_MESSAGE = -2, NAME_MESSAGE = -3, RANGE_MESSAGE = -4 };
enum { RANGES_NOTE = -1, SUMS_NOTE = -2, UNLISTED_NOTE = -3, OWN_NOTE = -4 };
enum { WAITER_NOTE = -5, WAITER_NAME_NOTE = -6, LIBRARY_NOTE = -7 };

struct header {
  uint32_t bytes;
  int32_t function;
  int64_t start_ns, end_ns;
  /* That by which the API will time the call's work, or 0. */
  word handle;
  int64_t thread;
  uint64_t name_hash;
  /* Calls of one function are alike if all from here on is the same, notes included. */
  uint32_t stack, believed_stack;
  int32_t status;
  /* Keeps calls apart whose line or range follows from their thread. */
  uint32_t thread_key;
};

/* Each note is its key, its length and its bytes, up to a multiple of eight. */
struct message {
  struct header header;
  uint8_t notes[2480];
};

static inline word input_value(const struct input *input, const word *arguments, word result) {
  return input->argument == RESULT ? result : arguments[input->argument];
}

/* What does not fit is cut off. */
void message_note(struct message *message, int32_t key, const void *value, size_t bytes);
void message_note_hash(struct message *message, int32_t key, uint64_t seed, const uint8_t *value,
                       size_t bytes);
/* Adds the inputs of the common kinds. The pointers of a call that failed may be bad. */
void message_note_inputs(struct message *message, const struct signature *signature,
                         const word *arguments, word result, int succeeded, uint64_t seed);

#endif
