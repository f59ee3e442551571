/*
 * Knows what the program's command buffers hold, and times each run as a span. cl_khr_command_buffer
 * is provisional, so this reads only parameters that all of its versions have in the same place.
 */
#ifdef __linux__
#include "cl.h"

enum { BUCKETS = 64, MAX_BUFFERS = 4096, MAX_NAMES = 6, MAX_NAME_BYTES = 96 };
enum { KERNEL_NAME = 0x1190 };
/* Enqueue.java has the same. */
enum { CONTENTS_NOTE = 0x12A8 };
/* The parameters of clEnqueueCommandBufferKHR, and one of clCommandNDRangeKernelKHR. */
enum { QUEUE_COUNT, QUEUES, BUFFER, WAIT_COUNT, WAIT_LIST, EVENT, KERNEL = 3 };

struct buffer {
  struct buffer *next;
  word handle, queue;
  int32_t references, is_finalized;
  /* The last counts the kernels whose names found no room. */
  uint32_t counts[MAX_NAMES + 1];
  char names[MAX_NAMES][MAX_NAME_BYTES];
};

static struct mutex lock;
static struct buffer *buckets[BUCKETS];
static int32_t count;

/* These two need the lock. */
static struct buffer **link_to(word handle) {
  struct buffer **link = &buckets[stir(0, handle) % BUCKETS];
  while (*link && (*link)->handle != handle) {
    link = &(*link)->next;
  }
  return link;
}

static void forget(word handle) {
  struct buffer **link = link_to(handle);
  struct buffer *buffer = *link;
  if (buffer) {
    *link = buffer->next;
    count--;
    free(buffer);
  }
}

static void learn(word handle, word queue) {
  pthread_mutex_lock(&lock);
  forget(handle);
  struct buffer *buffer = count < MAX_BUFFERS ? malloc(sizeof *buffer) : 0;
  if (buffer) {
    *buffer = (struct buffer){.handle = handle, .queue = queue, .references = 1};
    *link_to(handle) = buffer;
    count++;
  }
  pthread_mutex_unlock(&lock);
}

static void add_kernel(word handle, word kernel) {
  char name[MAX_NAME_BYTES] = {0};
  int is_named = CL_WORKS(GET_KERNEL_INFO, kernel, KERNEL_NAME, sizeof name, (word)name);
  pthread_mutex_lock(&lock);
  struct buffer *buffer = *link_to(handle);
  if (buffer) {
    int i = is_named ? 0 : MAX_NAMES;
    while (i < MAX_NAMES && buffer->counts[i] && strcmp(buffer->names[i], name) != 0) {
      i++;
    }
    if (i < MAX_NAMES) {
      memcpy(buffer->names[i], name, sizeof name);
    }
    buffer->counts[i]++;
  }
  pthread_mutex_unlock(&lock);
}

static void change(word handle, int references, int finalizes) {
  pthread_mutex_lock(&lock);
  struct buffer *buffer = *link_to(handle);
  if (buffer) {
    buffer->is_finalized |= finalizes;
    buffer->references += references;
    if (!buffer->references) {
      forget(handle);
    }
  }
  pthread_mutex_unlock(&lock);
}

/* Afterwards, the driver may have given the address to another buffer. */
void cl_before_buffer_call(int role, const word *arguments) {
  if (role == RELEASE_COMMANDS) {
    change(arguments[0], -1, 0);
  }
}

void cl_after_buffer_call(int role, const word *arguments, word result) {
  int succeeded = !(int32_t)result;
  if (role == CREATE_COMMANDS && result && (uint32_t)arguments[QUEUE_COUNT] && arguments[QUEUES]) {
    learn(result, *(word *)arguments[QUEUES]);
  } else if (role == ADD_KERNEL && succeeded) {
    add_kernel(arguments[0], arguments[KERNEL]);
  } else if ((role == RETAIN_COMMANDS || role == FINALIZE_COMMANDS) && succeeded) {
    change(arguments[0], role == RETAIN_COMMANDS, role == FINALIZE_COMMANDS);
  }
}

/* All zeros if it was not seen made. */
static struct buffer copy_of(word handle) {
  pthread_mutex_lock(&lock);
  const struct buffer *buffer = *link_to(handle);
  struct buffer copy = buffer ? *buffer : (struct buffer){0};
  pthread_mutex_unlock(&lock);
  return copy;
}

static void note_contents(struct message *message, const struct buffer *buffer) {
  char text[(MAX_NAMES + 1) * (MAX_NAME_BYTES + sizeof " + 4294967295 x ")];
  size_t length = 0;
  for (int i = 0; i <= MAX_NAMES; i++) {
    if (buffer->counts[i]) {
      length += snprintf(text + length, sizeof text - length, "%s%u x %s", length ? " + " : "",
                         buffer->counts[i], i < MAX_NAMES ? buffer->names[i] : "others");
    }
  }
  message_note(message, CONTENTS_NOTE, text, length);
}

/*
 * Enqueues a command that does nothing but take the time, and gives its event or 0. On a queue that
 * runs out of order a marker may wait for all earlier commands, so there it is a small fill.
 */
static word stamp(const struct ticket *ticket, word queue, uint32_t waits, word list,
                  struct told *told) {
  const int32_t pattern = 0;
  int fills = (cl_ask(GET_QUEUE_INFO, queue, PROPERTIES) & OUT_OF_ORDER) != 0;
  word scratch =
      fills ? CL(CREATE_BUFFER, cl_ask(GET_QUEUE_INFO, queue, QUEUE_CONTEXT), READ_WRITE, 4) : 0;
  word event = 0;
  word marker[MAX_ARGUMENTS] = {queue, waits, list, (word)&event};
  word fill[MAX_ARGUMENTS] = {queue, scratch, (word)&pattern, 4, 0, 4, waits, list, (word)&event};
  word *arguments = fills ? fill : marker;
  struct route route = {0};
  int works = cl_begin_command(&route, arguments, fills ? 6 : 1, !ticket->reader_is_stuck) &&
              mailbox_has_room(ticket) &&
              !(int32_t)cl_forward(arguments[0], fills ? ENQUEUE_FILL : ENQUEUE_MARKER, arguments);
  cl_end_command(&route, works ? event : 0);
  if (scratch) {
    CL(RELEASE_MEMORY, scratch, 0);
  }
  *told = route.told;
  return works ? event : 0;
}

/*
 * PoCL's event for a run covers only its end, so the span starts with a stamp. A run cannot move to
 * a shadow queue, as its buffer belongs to a queue with other properties: a second stamp ends it.
 */
word cl_run_buffer(const struct ticket *ticket, struct stub *stub, const word *given,
                   struct message *message) {
  /* Enqueue.java reads this. It holds the last three events until they are over. */
  struct {
    struct told start;
    word opening, end_gate, end_rejoined, own_event;
  } told = {0};
  struct buffer buffer = copy_of(given[BUFFER]);
  word queue = (uint32_t)given[QUEUE_COUNT] && given[QUEUES] ? *(word *)given[QUEUES] : buffer.queue;
  word arguments[MAX_ARGUMENTS];
  memcpy(arguments, given, sizeof arguments);
  /* After a run that is sure to fail, the queue must not be left waiting for its events. */
  if (queue && (buffer.is_finalized || !buffer.handle)) {
    told.opening = stamp(ticket, queue, given[WAIT_COUNT], given[WAIT_LIST], &told.start);
  }
  if (told.opening && (told.start.properties & OUT_OF_ORDER)) {
    arguments[WAIT_COUNT] = 1;
    arguments[WAIT_LIST] = (word)&told.opening;
  }
  if (told.opening && !given[EVENT]) {
    arguments[EVENT] = (word)&told.own_event;
  }
  word result = cl_pass_stub(stub, arguments);
  word event = told.opening && !(int32_t)result ? *(word *)arguments[EVENT] : 0;
  told.own_event = event ? told.own_event : 0;
  if (event && told.start.gate) {
    struct told end;
    message->header.handle = stamp(ticket, queue, 1, (word)&event, &end);
    told.end_gate = end.gate;
    told.end_rejoined = end.rejoined;
  } else if (event && (SWAP(told.own_event, 0) || CL_WORKS(RETAIN_EVENT, event, 0))) {
    message->header.handle = event;
  }
  if (!(int32_t)result && !told.start.device) {
    cl_miss_call(stub);
  }
  message_note(message, OWN_NOTE, &told, sizeof told);
  note_contents(message, &buffer);
  return result;
}

#endif
