#ifdef __linux__
#include "message.h"

#include "uploads.h"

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

/* An input's detail holds several positions, a byte each. */
static word part_of(const struct input *input, uint32_t part) {
  return ((uint32_t)input->detail >> (8U * part)) & 0xFFU;
}

static void note_change(word buffer, word offset, word bytes) {
  uploads_note_use((struct extent){buffer, offset, bytes}, WRITTEN);
}

static void note_upload(struct message *message, const struct input *input, const word *arguments) {
  enum { BUFFER, OFFSET, SIZE, DIRECTION, NONE = 0xFF };
  word source = arguments[input->argument];
  struct extent place = {part_of(input, BUFFER) == NONE ? 0 : arguments[part_of(input, BUFFER)],
                         arguments[part_of(input, OFFSET)], arguments[part_of(input, SIZE)]};
  if (part_of(input, DIRECTION) != NONE && (uint32_t)arguments[part_of(input, DIRECTION)] != 1) {
    note_change(0, source, place.bytes);
    note_change(0, place.offset, place.bytes);
    return;
  }
  word repeat = uploads_add(place, (const uint8_t *)source);
  if (repeat) {
    message_note(message, input->key, &repeat, sizeof repeat);
  }
}

static void follow_memory(struct message *message, const struct input *input, const word *arguments,
                          word value) {
  if (input->kind == UPLOAD) {
    note_upload(message, input, arguments);
  } else if (input->kind == CHANGES_BUFFER) {
    note_change(value, 0, ~(word)0);
  } else if (input->kind == CHANGES_MEMORY) {
    note_change(0, value, arguments[part_of(input, 0)] * part_of(input, 1));
  } else if (input->kind == MAKES_MEMORY) {
    note_change(0, *(const word *)value, arguments[input->detail]);
  }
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
    } else if (pointed) {
      follow_memory(message, input, arguments, value);
    }
  }
}

#endif
