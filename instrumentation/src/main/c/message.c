#ifdef __linux__
#include "message.h"

void message_note(struct message *message, int32_t key, const void *value, size_t bytes) {
  /* A long note leaves room for the others. */
  enum { MAX_NOTE_BYTES = 768 };
  size_t room = sizeof *message - message->header.bytes;
  int32_t head[2] = {key, (int32_t)(bytes < MAX_NOTE_BYTES ? bytes : MAX_NOTE_BYTES)};
  size_t padded = ((size_t)head[1] + 7) / 8 * 8;
  if (sizeof head + padded <= room) {
    uint8_t *end = (uint8_t *)message + message->header.bytes;
    *(uint64_t *)(end + padded) = 0;
    memcpy(end, head, sizeof head);
    memcpy(end + sizeof head, value, head[1]);
    message->header.bytes += sizeof head + padded;
  }
}

void message_note_hash(struct message *message, int32_t key, uint64_t seed, const uint8_t *value,
                       size_t bytes) {
  for (size_t i = 0; i < bytes; i++) {
    seed = stir(seed, value[i]);
  }
  message_note(message, key, &seed, sizeof seed);
}

/* A binary read as text ends at its first zero, and then all binaries look alike. */
static int is_text(const uint8_t *bytes) {
  for (int i = 0; i < 8 && bytes[i]; i++) {
    if (bytes[i] < '\t' || bytes[i] == 0x7F) {
      return 0;
    }
  }
  return bytes[0] != 0;
}

void message_note_inputs(struct message *message, const struct signature *signature,
                         const word *arguments, word result, int succeeded, uint64_t seed) {
  for (int i = 0; i < MAX_INPUTS && signature->inputs[i].kind; i++) {
    const struct input *input = &signature->inputs[i];
    word value = input_value(input, arguments, result);
    const uint8_t *pointed = succeeded ? (uint8_t *)value : 0;
    if (input->kind == NUMBER) {
      value = input->detail == sizeof(uint32_t) ? (uint32_t)value : value;
      message_note(message, input->key, &value, sizeof value);
    } else if (pointed && input->kind == WORDS) {
      message_note(message, input->key, pointed, input->detail * sizeof(word));
    } else if (pointed && input->kind == COUNTED_WORDS) {
      message_note(message, input->key, pointed, (uint32_t)arguments[input->detail] * sizeof(word));
    } else if (pointed && input->kind == TEXT_HASH && is_text(pointed)) {
      message_note_hash(message, input->key, seed, pointed, strlen((const char *)pointed));
    }
  }
}

#endif
