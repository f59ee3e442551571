/* Makes an OpenCL call as its shape says, and tells Java of it. */
#ifdef __linux__
#include "cl.h"

/* Signature.java has the same. */
enum role {
  RECORD,
  ENQUEUE,
  CREATE_QUEUE_FROM_MASK,
  CREATE_QUEUE_FROM_LIST,
  RETAIN_QUEUE_ROLE,
  RELEASE_QUEUE_ROLE,
  QUEUE_INFO,
  EVENT_INFO,
  EVENT_TIMES,
  FORWARD,
  FINISH_ROLE = FORWARD + 2
};

/* The object may be gone by the time that Java reads the message, so it is asked now. */
static void note_answer(struct message *message, const struct note *note, word object) {
  word brief[16];
  word *answer = brief;
  size_t bytes = 0;
  if (!CL_WORKS(note->detail, object, note->key, sizeof brief, (word)brief, (word)&bytes)) {
    answer = CL_WORKS(note->detail, object, note->key, 0, 0, (word)&bytes) && bytes > sizeof brief
                 ? malloc(bytes)
                 : 0;
    if (!answer || !CL_WORKS(note->detail, object, note->key, bytes, (word)answer)) {
      bytes = 0;
    }
  }
  if (bytes >= sizeof(word) && note->kind == INFO_DEVICE) {
    answer[0] = cl_root_device(answer[0]);
  }
  if (bytes > 1 && note->kind == INFO_HASH) {
    message_note_hash(message, note->key, 0, (uint8_t *)answer, bytes);
  } else if (bytes && note->kind != INFO_HASH) {
    message_note(message, note->key, answer, bytes);
  }
  if (answer != brief) {
    free(answer);
  }
}

static word forward(const struct shape *shape, const word *arguments) {
  const word *list = shape->object_in_list ? (word *)arguments[1] : 0;
  return cl_forward(list ? list[0] : arguments[0], shape->slot, arguments);
}

/* The message owns a reference to the command's event. */
static word enqueue(const struct shape *shape, const word *given, struct message *message) {
  word arguments[MAX_ARGUMENTS];
  word own_event = 0;
  struct route route = {0};
  memcpy(arguments, given, sizeof arguments);
  int timed = cl_begin_command(&route, arguments, shape->event_at - 2);
  if (timed && !given[shape->event_at]) {
    arguments[shape->event_at] = (word)&own_event;
  }
  word result = forward(shape, arguments);
  int32_t status = shape->status_at == NONE ? (int32_t)result : *(int32_t *)given[shape->status_at];
  word event = timed && !status ? *(word *)arguments[shape->event_at] : 0;
  cl_end_command(&route, event);
  if (event && (own_event || CL_WORKS(RETAIN_EVENT, event, 0))) {
    message->header.handle = event;
  }
  message_note(message, QUEUE_KEY, &route, 4 * sizeof(word));
  return result;
}

static word make(const struct shape *shape, const word *arguments) {
  if (shape->role == FINISH_ROLE) {
    cl_await_calls_under_way(arguments[0]);
  }
  return shape->role == CREATE_QUEUE_FROM_MASK || shape->role == CREATE_QUEUE_FROM_LIST
             ? cl_create_queue(shape->slot, shape->role == CREATE_QUEUE_FROM_LIST, arguments)
             : forward(shape, arguments);
}

static word record(uint32_t id, word *arguments) {
  const struct shape *shape = &shapes[id];
  uint32_t epoch = claimed & CLAIMS_OPENCL ? 0 : mailbox_admit(shape);
  if (!epoch) {
    return make(shape, arguments);
  }
  int32_t own_status = 0;
  if (shape->status_at != NONE && !arguments[shape->status_at]) {
    arguments[shape->status_at] = (word)&own_status;
  }
  struct message message;
  struct header *header = &message.header;
  *header = (struct header){.bytes = sizeof *header, .shape = id, .start_ns = now_ns()};
  word result = shape->role == ENQUEUE ? enqueue(shape, arguments, &message) : make(shape, arguments);
  header->end_ns = now_ns();
  header->result = result;
  if (shape->status_at != NONE) {
    header->status = *(int32_t *)arguments[shape->status_at];
    arguments[shape->status_at] = 0;
  }
  int succeeded = shape->gives_handle ? result != 0 : (int32_t)result == 0;
  for (int i = 0; succeeded && i < MAX_NOTES; i++) {
    const struct note *note = &shape->notes[i];
    if (note->kind >= INFO) {
      note_answer(&message, note, note->argument == RESULT ? result : arguments[note->argument]);
    }
  }
  message_send(&message, epoch, arguments, succeeded, 0);
  return result;
}

word cl_call(uint32_t id, word *arguments) {
  const struct shape *shape = &shapes[id];
  switch (shape->role == FORWARD || !mailbox_epoch() ? FORWARD : shape->role) {
  case FORWARD:
    return forward(shape, arguments);
  case RETAIN_QUEUE_ROLE:
  case RELEASE_QUEUE_ROLE:
    cl_count_reference(arguments[0], shape->role == RETAIN_QUEUE_ROLE ? 1 : -1);
    return forward(shape, arguments);
  case QUEUE_INFO:
    return cl_queue_info(shape->slot, arguments);
  case EVENT_INFO:
    return cl_event_info(shape->slot, arguments);
  case EVENT_TIMES:
    return cl_event_times(shape->slot, arguments);
  default:
    return record(id, arguments);
  }
}

#endif
