/* Makes an OpenCL call as its signature says, and tells Java of it. */
#ifdef __linux__
#include "cl.h"
#include "cl_arguments.h"

/* ClFunction.java has the first, and Question.java the second. */
enum returns { STATUS, HANDLE_AND_STATUS, HANDLE, NOTHING };
enum { ANSWER = FIRST_OWN_KIND, ANSWER_HASH, ANSWER_DEVICE, NAMED_DEVICE, WORK_GROUP };

struct signature cl_signatures[HOOKS];

/* The object may be gone by the time that Java reads the message, so it is asked now. */
static void note_answer(struct message *message, const struct input *question, word object) {
  int slot = question->detail;
  int kind = (int)question->kind;
  word brief[16];
  word *answer = brief;
  size_t bytes = 0;
  if (!CL_WORKS(slot, object, question->key, sizeof brief, (word)brief, (word)&bytes)) {
    answer = CL_WORKS(slot, object, question->key, 0, 0, (word)&bytes) && bytes > sizeof brief
                 ? malloc(bytes)
                 : 0;
    if (!answer || !CL_WORKS(slot, object, question->key, bytes, (word)answer)) {
      bytes = 0;
    }
  }
  if (bytes >= sizeof(word) && (kind == ANSWER_DEVICE || kind == NAMED_DEVICE)) {
    answer[0] = cl_root_device(answer[0]);
  }
  if (bytes > 1 && kind == ANSWER_HASH) {
    message_note_hash(message, question->key, 0, (uint8_t *)answer, bytes);
  } else if (bytes && kind != ANSWER_HASH) {
    message_note(message, question->key, answer, bytes);
  }
  if (answer != brief) {
    free(answer);
  }
}

#define QUERY(function, slot)                                                                      \
  static int32_t function(word object, uint32_t name, size_t room, void *value, size_t *size) {    \
    return (int32_t)CL(slot, object, name, room, (word)value, (word)size);                         \
  }
QUERY(ask_kernel, GET_KERNEL_INFO)
QUERY(ask_program, GET_PROGRAM_INFO)
QUERY(ask_memory, GET_MEMORY_INFO)

/* WorkGroupQuestion.java asks the same. */
static void note_launch(struct message *message, int32_t key, word queue, word kernel) {
  enum { QUEUE_DEVICE = 0x1091, QUESTIONS = 4 };
  static const word names[QUESTIONS] = {0x11B0, 0x11B3, 0x11B2, 0x11B4};
  word device = cl_ask(GET_QUEUE_INFO, queue, QUEUE_DEVICE);
  word answers[QUESTIONS] = {0};
  for (int i = 0; i < QUESTIONS; i++) {
    if (!CL_WORKS(GET_WORK_GROUP_INFO, kernel, device, names[i], sizeof(word), (word)&answers[i])) {
      answers[i] = ~(word)0;
    }
  }
  message_note(message, key, answers, sizeof answers);
  cl_note_launch(kernel, (struct queries){ask_kernel, ask_program, ask_memory});
}

/* A work_timer. CommandTimes.java knows the same faults of drivers. */
static int64_t take_time(word event) {
  enum { EVENT_STATUS = 0x11D3, PROFILING_START = 0x1282, PROFILING_END, MAX_PLACEHOLDER = 16 };
  const int64_t week_ns = 7LL * 24 * 3600 * SECOND;
  int32_t status = -1;
  int64_t start = 0;
  int64_t end = 0;
  CL(GET_EVENT_INFO, event, EVENT_STATUS, sizeof status, (word)&status);
  if (status > 0) {
    return UNFINISHED;
  }
  CL(GET_EVENT_TIMES, event, PROFILING_START, sizeof start, (word)&start);
  CL(GET_EVENT_TIMES, event, PROFILING_END, sizeof end, (word)&end);
  CL(RELEASE_EVENT, event, 0);
  return !status && start > 0 && end > MAX_PLACEHOLDER && end >= start && end - start < week_ns
             ? end - start
             : NO_TIME;
}

static word make(const int32_t *details, const struct stub *stub, const word *arguments) {
  int role = details[ROLE];
  if (stub) {
    return cl_pass_stub(stub, arguments);
  }
  if (role == CREATE_QUEUE_FROM_MASK || role == CREATE_QUEUE_FROM_LIST) {
    return cl_create_queue(details[SLOT], role == CREATE_QUEUE_FROM_LIST, arguments);
  }
  if (role == FINISH_QUEUE) {
    cl_await_calls_under_way(arguments[0]);
  }
  const word *events = role == WAIT_FOR_EVENTS ? (word *)arguments[1] : 0;
  return cl_forward(events ? events[0] : arguments[0], details[SLOT], arguments);
}

static int32_t status_of(const int32_t *details, const word *arguments, word result) {
  if (details[RETURNS] == HANDLE_AND_STATUS) {
    return *(int32_t *)arguments[details[ARITY] - 1];
  }
  return details[RETURNS] == STATUS ? (int32_t)result : 0;
}

/* The message gets a reference to the command's event. */
static word enqueue(const struct ticket *ticket, const struct stub *stub, const word *given,
                    struct message *message) {
  const int32_t *details = ticket->signature->details;
  int event_at = details[ARITY] - (details[RETURNS] == STATUS ? 1 : 2);
  word arguments[MAX_ARGUMENTS];
  word own_event = 0;
  struct route route = {0};
  memcpy(arguments, given, sizeof arguments);
  /* A command on a shadow queue has events of its own, so it is alike to no other. */
  int timed = cl_begin_command(&route, arguments, event_at - 2, !ticket->reader_is_stuck) &&
              mailbox_has_room(ticket);
  if (timed && !given[event_at]) {
    arguments[event_at] = (word)&own_event;
  }
  word result = make(details, stub, arguments);
  word event = timed && !status_of(details, arguments, result) ? *(word *)arguments[event_at] : 0;
  cl_end_command(&route, event);
  if (event && (own_event || CL_WORKS(RETAIN_EVENT, event, 0))) {
    message->header.handle = event;
  }
  message_note(message, OWN_NOTE, &route.told, sizeof route.told);
  return result;
}

/* ClErrors.java knows the same errors. Only allocations and releases may not repeat. */
static int lacks_memory(const struct signature *signature, int32_t status, word result) {
  enum { NO_MEMORY = -4, NO_RESOURCES = -5, NO_HOST_MEMORY = -6, INVALID_SIZE = -61 };
  return status == NO_MEMORY ||
         (!signature->may_repeat &&
          (status == NO_RESOURCES || status == NO_HOST_MEMORY || status == INVALID_SIZE ||
           (!result && signature->details[RETURNS] == HANDLE)));
}

static void send(const struct ticket *ticket, struct message *message, const word *arguments,
                 word result) {
  const struct signature *signature = ticket->signature;
  int succeeded = !message->header.status && (result || signature->details[RETURNS] != HANDLE);
  int is_short = lacks_memory(signature, message->header.status, result);
  for (int i = 0; i < MAX_INPUTS; i++) {
    const struct input *input = &signature->inputs[i];
    int is_device = (int)input->kind == ANSWER_DEVICE || (int)input->kind == NAMED_DEVICE;
    if (!succeeded && !(is_short && is_device && input->argument != RESULT)) {
      continue;
    }
    if ((int)input->kind == NAMED_DEVICE && arguments[1]) {
      message_note(message, input->key, &(word){cl_root_device(arguments[1])}, sizeof(word));
    } else if ((int)input->kind == WORK_GROUP) {
      note_launch(message, input->key, arguments[0], arguments[1]);
    } else if (input->kind >= FIRST_OWN_KIND) {
      note_answer(message, input, input_value(input, arguments, result));
    }
  }
  message_note_inputs(message, signature, arguments, result, succeeded, 0);
  /* Some drivers crash if a transfer's event goes too soon. Few are left so, as room was made. */
  if (!mailbox_send(ticket, message, take_time) && message->header.handle &&
      signature->details[ROLE] != TRANSFER) {
    CL(RELEASE_EVENT, message->header.handle, 0);
  }
  if (is_short) {
    mailbox_await_reader(&message->header);
  }
}

static word record(const struct signature *signature, struct stub *stub, word *arguments) {
  const int32_t *details = signature->details;
  struct ticket ticket;
  if (!mailbox_admit(&ticket, signature)) {
    return make(details, stub, arguments);
  }
  int32_t own_status = 0;
  word *status = &arguments[details[ARITY] - 1];
  int supplies_status = details[RETURNS] == HANDLE_AND_STATUS && !*status;
  if (supplies_status) {
    *status = (word)&own_status;
  }
  struct message message;
  message.header = (struct header){.bytes = sizeof message.header, .start_ns = now_ns()};
  word result = 0;
  if (details[ROLE] == ENQUEUE || details[ROLE] == TRANSFER) {
    result = enqueue(&ticket, stub, arguments, &message);
  } else if (details[ROLE] == RUN_COMMANDS) {
    result = cl_run_buffer(&ticket, stub, arguments, &message);
  } else {
    result = make(details, stub, arguments);
  }
  message.header.end_ns = now_ns();
  message.header.status = status_of(details, arguments, result);
  if (details[ROLE] == WAIT_FOR_EVENTS && !message.header.status) {
    cl_check_event(*(word *)arguments[1]);
  }
  if (supplies_status) {
    *status = 0;
  }
  send(&ticket, &message, arguments, result);
  return result;
}

/* Java hears of a queue's end before the driver can give its address to another. */
static void count_release(const struct signature *signature, const word *arguments) {
  struct ticket ticket;
  if (cl_count_reference(arguments[0], -1) && mailbox_admit(&ticket, signature)) {
    struct message message;
    message.header = (struct header){.bytes = sizeof message.header};
    send(&ticket, &message, arguments, 0);
  }
}

static word set_argument(int slot, const word *arguments) {
  word result = cl_forward(arguments[0], slot, arguments);
  if (!(int32_t)result) {
    word value = arguments[3] ? 0 : arguments[2];
    if (arguments[3] && arguments[2] == sizeof value) {
      memcpy(&value, (const void *)arguments[3], sizeof value);
    }
    cl_note_argument(arguments[0], (uint32_t)arguments[1], value);
  }
  return result;
}

word cl_call(const struct signature *signature, struct stub *stub, word *arguments) {
  const int32_t *details = signature->details;
  int slot = details[SLOT];
  switch (details[ROLE] == FORWARD || !mailbox_epoch() ? FORWARD : details[ROLE]) {
  case COUNT_RETAIN:
    cl_count_reference(arguments[0], 1);
    break;
  case COUNT_RELEASE:
    count_release(signature, arguments);
    break;
  case QUEUE_INFO:
    return cl_queue_info(slot, arguments);
  case EVENT_INFO:
    return cl_event_info(slot, arguments);
  case EVENT_TIMES:
    return cl_event_times(slot, arguments);
  case FIND_EXTENSION:
    return cl_stub_for((const char *)arguments[1], cl_forward(arguments[0], slot, arguments));
  case SET_ARGUMENT:
    return set_argument(slot, arguments);
  case RELEASE_KERNEL:
    cl_note_release(arguments[0]);
    break;
  case FORWARD:
    break;
  default:
    return record(signature, stub, arguments);
  }
  return stub || details[ROLE] == WAIT_FOR_EVENTS ? make(details, stub, arguments)
                                                  : cl_forward(arguments[0], slot, arguments);
}

#endif
