/*
 * Gives a queue's commands times, and keeps the program from noticing. Queues.java and
 * ShadowQueue.java do the same for bytecode interception, and have the reasons. A hook cannot ask
 * them, as it must act before its call returns.
 */
#ifdef __linux__
#include "cl.h"

enum { QUEUE_DEVICE = 0x1091, PROPERTY_LIST = 0x1098 };
enum { EVENT_QUEUE = 0x11D0, PROFILING = 2, ON_DEVICE = 4 };
enum { PROFILING_INFO_NOT_AVAILABLE = -7, INVALID_VALUE = -30 };
enum { BUCKETS = 256, MAX_QUEUES = 4096, MAX_LIST = 25 };

/* The parameters of a clGet...Info function after the object. */
enum { NAME = 1, ROOM, VALUE, SIZE };

struct queue {
  struct queue *next;
  word handle, device, properties;
  /* The program's references, as far as they were seen. A released queue's events may be asked. */
  int32_t references;
  /* Set where the agent turned profiling on, with the list that the program gave. */
  int32_t disguised, list_length;
  word list[MAX_LIST];
  /* A shadow queue has one user for each command on its way, and one until it is closed. */
  word shadow, scratch;
  int32_t users, closed, listed;
};

static struct mutex lock;
static struct queue *buckets[BUCKETS];
static int32_t count;
/* Spares the queries a search where there is no shadow queue. */
static int32_t has_shadows;

/* These two need the lock. */
static struct queue **link_to(word handle) {
  struct queue **link = &buckets[stir(0, handle) % BUCKETS];
  while (*link && (*link)->handle != handle) {
    link = &(*link)->next;
  }
  return link;
}

static struct queue *owner_of_shadow(word shadow) {
  for (int i = 0; has_shadows && shadow && i < BUCKETS; i++) {
    for (struct queue *queue = buckets[i]; queue; queue = queue->next) {
      if (queue->shadow == shadow) {
        return queue;
      }
    }
  }
  return 0;
}

/* Takes the lock from its caller, as a driver is never called under it. */
static void leave_and_unlock(struct queue *queue, int users) {
  queue->users -= users;
  word shadow = users && !queue->users ? queue->shadow : 0;
  word scratch = queue->scratch;
  int unused = !queue->users && !queue->listed;
  pthread_mutex_unlock(&lock);
  if (shadow) {
    CL(RELEASE_QUEUE, shadow, 0);
  }
  if (shadow && scratch) {
    CL(RELEASE_MEMORY, scratch, 0);
  }
  if (unused) {
    free(queue);
  }
}

static void close_and_unlock(struct queue *queue) {
  int was_open = queue->shadow && !queue->closed;
  queue->closed = 1;
  leave_and_unlock(queue, was_open);
}

static void remove_and_unlock(struct queue **link) {
  struct queue *queue = *link;
  *link = queue->next;
  queue->listed = 0;
  count--;
  close_and_unlock(queue);
}

static void forget(int released_only) {
  for (int i = 0; i < BUCKETS;) {
    pthread_mutex_lock(&lock);
    struct queue **link = &buckets[i];
    while (*link && released_only && (*link)->references) {
      link = &(*link)->next;
    }
    if (*link) {
      remove_and_unlock(link);
    } else {
      pthread_mutex_unlock(&lock);
      i++;
    }
  }
}

void cl_forget_queues(void) { forget(0); }

/* Drivers use an address again once it is released. */
static void forget_handle(word handle, int released_only) {
  pthread_mutex_lock(&lock);
  const struct queue *owner = owner_of_shadow(handle);
  struct queue **link = link_to(owner ? owner->handle : handle);
  if (*link && !(released_only && (*link)->references)) {
    remove_and_unlock(link);
  } else {
    pthread_mutex_unlock(&lock);
  }
}

word cl_ask(int slot, word object, word name) {
  word value = 0;
  CL(slot, object, name, sizeof value, (word)&value);
  return value;
}

static void make_shadow(struct queue *queue, word device) {
  word context = cl_ask(GET_QUEUE_INFO, queue->handle, QUEUE_CONTEXT);
  int in_order = !(queue->properties & OUT_OF_ORDER);
  queue->scratch = in_order || !context ? 0 : CL(CREATE_BUFFER, context, READ_WRITE, 4);
  if (context && (in_order || queue->scratch)) {
    queue->shadow = CL(CREATE_QUEUE, context, device, queue->properties | PROFILING);
  }
  if (queue->shadow) {
    queue->users = 1;
    forget_handle(queue->shadow, 0);
  } else if (queue->scratch) {
    CL(RELEASE_MEMORY, queue->scratch, 0);
  }
}

/* Takes the queue's disguise from the caller. A queue that was not seen made gets a shadow. */
static void learn(word handle, const struct queue *made) {
  word device = cl_ask(GET_QUEUE_INFO, handle, QUEUE_DEVICE);
  struct queue *queue = device ? malloc(sizeof *queue) : 0;
  forget_handle(handle, !made);
  if (!queue) {
    return;
  }
  *queue = made ? *made : (struct queue){0};
  queue->handle = handle;
  queue->device = cl_root_device(device);
  queue->properties = cl_ask(GET_QUEUE_INFO, handle, PROPERTIES);
  queue->references = 1;
  if (!made && !(queue->properties & (PROFILING | ON_DEVICE))) {
    make_shadow(queue, device);
  }
  if (LOAD(count) >= MAX_QUEUES) {
    forget(1);
  }
  pthread_mutex_lock(&lock);
  struct queue **link = link_to(handle);
  /* Another thread was quicker, or the recording is over. */
  if (*link || !mailbox_epoch()) {
    close_and_unlock(queue);
    return;
  }
  *link = queue;
  queue->listed = 1;
  has_shadows |= queue->shadow != 0;
  count++;
  pthread_mutex_unlock(&lock);
}

/* Gives the mask with which the program asks, and fills a list that asks for profiling too. */
static word copy_list(const word *given, struct queue *made, word *profiling) {
  int length = 0;
  int mask_at = 0;
  for (; given && given[length]; length += 2) {
    if (length + 2 >= MAX_LIST) {
      return PROFILING;
    }
    made->list[length] = profiling[length] = given[length];
    made->list[length + 1] = profiling[length + 1] = given[length + 1];
    mask_at = given[length] == PROPERTIES ? length + 1 : mask_at;
  }
  made->list_length = given ? length + 1 : 0;
  mask_at = mask_at ? mask_at : length + 1;
  word mask = profiling[mask_at];
  profiling[mask_at - 1] = PROPERTIES;
  profiling[mask_at] |= PROFILING;
  return mask;
}

word cl_create_queue(int slot, int takes_list, const word *arguments) {
  struct queue made = {0};
  word list[MAX_LIST + 2] = {0};
  word mask = takes_list ? copy_list((word *)arguments[2], &made, list) : arguments[2];
  word handle = 0;
  /* If the device refuses, this was a trial, and the program's own call follows. */
  if (!(mask & (PROFILING | ON_DEVICE))) {
    handle = CL(slot, arguments[0], arguments[1], takes_list ? (word)list : mask | PROFILING,
                arguments[3]);
    made.disguised = handle != 0;
  }
  handle = handle ? handle : cl_forward(arguments[0], slot, arguments);
  if (handle) {
    learn(handle, &made);
  }
  return handle;
}

int cl_count_reference(word handle, int change) {
  pthread_mutex_lock(&lock);
  struct queue *queue = *link_to(handle);
  if (queue && queue->references) {
    queue->references += change;
  }
  int is_released = queue && !queue->references;
  if (is_released) {
    close_and_unlock(queue);
  } else {
    pthread_mutex_unlock(&lock);
  }
  return is_released;
}

/* A copy of the queue, or of the one whose shadow it is. All zeros if there is none. */
static struct queue behind(word handle) {
  pthread_mutex_lock(&lock);
  const struct queue *queue = *link_to(handle);
  queue = queue ? queue : owner_of_shadow(handle);
  struct queue copy = queue ? *queue : (struct queue){0};
  pthread_mutex_unlock(&lock);
  return copy;
}

word cl_queue_info(int slot, const word *arguments) {
  uint32_t name = arguments[NAME];
  struct queue queue = behind(arguments[0]);
  if (queue.disguised && name == PROPERTY_LIST) {
    size_t bytes = queue.list_length * sizeof(word);
    word result = CL(slot, arguments[0], name, 0, 0, (word) & (size_t){0});
    if ((int32_t)result || (arguments[VALUE] && arguments[ROOM] < bytes)) {
      return (int32_t)result ? result : (word)INVALID_VALUE;
    }
    if (arguments[VALUE]) {
      memcpy((void *)arguments[VALUE], queue.list, bytes);
    }
    if (arguments[SIZE]) {
      memcpy((void *)arguments[SIZE], &bytes, sizeof bytes);
    }
    return result;
  }
  word result = cl_forward(arguments[0], slot, arguments);
  if (queue.disguised && name == PROPERTIES && !(int32_t)result && arguments[VALUE]) {
    *(uint8_t *)arguments[VALUE] &= ~PROFILING;
  }
  return result;
}

word cl_event_info(int slot, const word *arguments) {
  word result = cl_forward(arguments[0], slot, arguments);
  if ((uint32_t)arguments[NAME] == EVENT_QUEUE && !(int32_t)result && arguments[VALUE]) {
    word handle = behind(cl_ask(slot, arguments[0], EVENT_QUEUE)).handle;
    if (handle) {
      memcpy((void *)arguments[VALUE], &handle, sizeof handle);
    }
  }
  return result;
}

word cl_event_times(int slot, const word *arguments) {
  word handle = cl_ask(GET_EVENT_INFO, arguments[0], EVENT_QUEUE);
  struct queue queue = behind(handle);
  return queue.disguised || (handle && queue.shadow == handle)
             ? (word)PROFILING_INFO_NOT_AVAILABLE
             : cl_forward(arguments[0], slot, arguments);
}

static int find_route(word handle, struct route *route, int may_use_shadow) {
  pthread_mutex_lock(&lock);
  struct queue *queue = *link_to(handle);
  int found = queue && queue->references;
  if (found) {
    route->told.device = queue->device;
    route->told.properties = queue->properties;
    route->told.can_be_timed = queue->shadow || (queue->properties & PROFILING);
    route->shadowed = may_use_shadow && queue->shadow && !queue->closed ? queue : 0;
    queue->users += route->shadowed != 0;
  }
  pthread_mutex_unlock(&lock);
  return found;
}

int cl_begin_command(struct route *route, word *arguments, int wait_count_at, int may_use_shadow) {
  word handle = route->told.queue = arguments[0];
  uint32_t waits = arguments[wait_count_at];
  const word *given = (word *)arguments[wait_count_at + 1];
  may_use_shadow &= !waits == !given;
  if (!find_route(handle, route, may_use_shadow)) {
    learn(handle, 0);
    find_route(handle, route, may_use_shadow);
  }
  const struct queue *queue = route->shadowed;
  route->wait_list = queue ? malloc((waits + 1UL) * sizeof(word)) : 0;
  word gate = 0;
  const int32_t pattern = 0;
  if (route->wait_list &&
      (queue->scratch ? CL_WORKS(ENQUEUE_FILL, handle, queue->scratch, (word)&pattern, 4, 0, 4, 0, 0,
                                 (word)&gate)
                      : CL_WORKS(ENQUEUE_MARKER, handle, 0, 0, (word)&gate))) {
    CL(FLUSH, handle, 0);
    for (uint32_t i = 0; given && i < waits; i++) {
      route->wait_list[i] = given[i];
    }
    route->wait_list[waits] = route->told.gate = gate;
    arguments[0] = queue->shadow;
    arguments[wait_count_at] = waits + 1;
    arguments[wait_count_at + 1] = (word)route->wait_list;
  }
  return route->told.gate || (route->told.properties & PROFILING);
}

void cl_await_calls_under_way(word handle) {
  pthread_mutex_lock(&lock);
  struct queue *queue = *link_to(handle);
  if (queue && queue->users > 1) {
    queue->users++;
    pthread_mutex_unlock(&lock);
    CL(FINISH, queue->shadow, 0);
    pthread_mutex_lock(&lock);
    leave_and_unlock(queue, 1);
  } else {
    pthread_mutex_unlock(&lock);
  }
}

void cl_end_command(struct route *route, word event) {
  struct queue *queue = route->shadowed;
  if (queue && route->told.gate && event) {
    CL(FLUSH, queue->shadow, 0);
    CL(queue->scratch ? ENQUEUE_MARKER : ENQUEUE_BARRIER, queue->handle, 1, (word)&event,
       (word)&route->told.rejoined);
  }
  if (queue) {
    free(route->wait_list);
    pthread_mutex_lock(&lock);
    leave_and_unlock(queue, 1);
  }
}

#endif
