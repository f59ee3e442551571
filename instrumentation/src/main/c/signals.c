/*
 * HotSpot raises SIGSEGV for null checks and safepoints, and SIGUSR2 for Flight Recorder. A program
 * that waits for a build raises neither, but the agent's threads do. So a driver's wish for one of
 * the JVM's signals is only noted, and its handler gets the faults that the JVM does not claim.
 *
 * Drivers call sigaction inside their handlers, so nothing here takes a lock or uses TLS.
 */
#ifdef __linux__

#include "signals.h"
#include "jvm.h"
#include "lookups.h"
#include "patch.h"

enum { SIGILL = 4, SIGTRAP = 5, SIGBUS = 7, SIGFPE = 8, SIGSEGV = 11, SIGNALS = 32 };
enum { SIG_IGN = 1, SIG_SETMASK = 2, SA_SIGINFO = 4, SA_RESTART = 1U << 28U };
#define SA_NODEFER (1U << 30U)
#define SA_RESETHAND (1U << 31U)
#define BIT(number) (1ULL << ((uint32_t)(number) - 1U))
#define FAULTS (BIT(SIGILL) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGSEGV))

/* Words of ucontext_t. */
#ifdef __x86_64__
enum { CONTEXT_PC = 21, CONTEXT_MASK = 37 };
#else
enum { CONTEXT_PC = 55, CONTEXT_MASK = 5 };
#endif

/* struct sigaction. */
struct action {
  word handler;
  uint64_t mask[16];
  uint32_t flags;
  word restorer;
};

typedef void handler(int number, void *info, void *context);
typedef int action_setter(int number, const struct action *action, struct action *old);
typedef word handler_setter(int number, word handler);
action_setter sigaction;
handler_setter signal;

static struct claim {
  /* What was there before any driver: the JVM's handler, or one of a tool that leads to it. */
  struct action before;
  struct span tool;
  /* The driver's, for a fault. Its handler is 0 if there is none. */
  struct action driver;
  int dispatched;
} claims[SIGNALS];

static int (*jvm_handle)(int number, void *info, void *context, int abort_if_unknown);
static struct span jvm;
/* With the JDK's libjsig preloaded, the JVM itself passes faults on to a driver. */
static int jvm_chains;

static void jvm_alone(int number, void *info, void *context) {
  jvm_handle(number, info, context, 1);
}

static void call_driver(word drivers, int number, void *info, void *context) {
  struct claim *claim = &claims[number];
  /* This is what the kernel would have done for the driver. */
  uint64_t blocked = ((word *)context)[CONTEXT_MASK] | claim->driver.mask[0] |
                     (claim->driver.flags & SA_NODEFER ? 0 : BIT(number));
  if (claim->driver.flags & SA_RESETHAND) {
    STORE(claim->driver.handler, 0);
  }
  system_call(SYS_SIGPROCMASK, SIG_SETMASK, (word)&blocked, 0, sizeof blocked, 0, 0);
  ((handler *)drivers)(number, info, context);
}

static void dispatch(int number, void *info, void *context) {
  struct claim *claim = &claims[number];
  if (!is_forked_child() && jvm_handle(number, info, context, 0)) {
    return;
  }
  /* A handler that passes the fault on can lead here again. The padding of siginfo_t counts that. */
  word *mark = (word *)info + 15;
  word visits = *mark - (word)dispatch <= 2 ? *mark - (word)dispatch : 0;
  *mark = (word)dispatch + visits + 1;
  word drivers = LOAD(claim->driver.handler);
  /* A profiler reads memory that may be gone, and expects the faults of its own code. */
  if (visits || drivers <= SIG_IGN || span_holds(claim->tool, ((word *)context)[CONTEXT_PC])) {
    (visits == 2 ? jvm_alone : (handler *)claim->before.handler)(number, info, context);
  } else {
    call_driver(drivers, number, info, context);
  }
  *mark = 0;
}

static int is_fault(int number) { return (BIT(number) & FAULTS) && !jvm_chains; }

static struct action present_action(int number) {
  struct action present = {0};
  sigaction(number, 0, &present);
  return present;
}

static void note_driver(struct claim *claim, const struct action *wanted) {
  int withdrawn = wanted->handler == claim->before.handler || wanted->handler == (word)dispatch ||
                  span_holds(jvm, wanted->handler);
  STORE(claim->driver.handler, 0);
  claim->driver.mask[0] = wanted->mask[0];
  claim->driver.flags = wanted->flags;
  STORE(claim->driver.handler, withdrawn ? 0 : wanted->handler);
}

/* Puts dispatch in front, unless it is there, or below a tool that has come since. */
static void stand_in_front(int number, const struct action *present) {
  struct claim *claim = &claims[number];
  if (is_in_driver(present->handler)) {
    note_driver(claim, present);
  } else if (claim->dispatched && !span_holds(jvm, present->handler)) {
    return;
  } else {
    claim->before = *present;
  }
  struct action own = claim->before;
  own.handler = (word)dispatch;
  own.flags = (own.flags | SA_SIGINFO) & ~SA_RESETHAND;
  claim->dispatched = 1;
  sigaction(number, &own, 0);
}

static int ask_for_action(int way, int number, const struct action *wanted, struct action *old);

static word ask_for_handler(int way, int number, word wanted);

#define HOOKS(way)                                                                                 \
  static int action_hook_##way(int number, const struct action *wanted, struct action *old) {      \
    return ask_for_action(way, number, wanted, old);                                               \
  }                                                                                                \
  static word handler_hook_##way(int number, word wanted) {                                        \
    return ask_for_handler(way, number, wanted);                                                   \
  }
#define ACTION_HOOK(way) (word) action_hook_##way,
#define HANDLER_HOOK(way) (word) handler_hook_##way,
EACH_WAY(HOOKS)

static struct redirection actions = {{EACH_WAY(ACTION_HOOK)}, {(word)sigaction}};
static struct redirection handlers = {{EACH_WAY(HANDLER_HOOK)}, {(word)signal}};

/* False if the signal is not the JVM's, and the driver may have it. */
static int keep(int number, const struct action *wanted, struct action *old) {
  if (number <= 0 || number >= SIGNALS || is_any_child()) {
    return 0;
  }
  struct claim *claim = &claims[number];
  struct action seen = present_action(number);
  if (is_fault(number) && seen.handler > SIG_IGN) {
    if (wanted) {
      stand_in_front(number, &seen);
    }
    if (claim->dispatched) {
      seen = LOAD(claim->driver.handler) ? claim->driver : claim->before;
    }
    if (wanted) {
      note_driver(claim, wanted);
    }
  } else if (!span_holds(jvm, seen.handler)) {
    return 0;
  }
  if (old) {
    *old = seen;
  }
  return 1;
}

static int ask_for_action(int way, int number, const struct action *wanted, struct action *old) {
  return keep(number, wanted, old) ? 0 : ((action_setter *)actions.below[way])(number, wanted, old);
}

static word ask_for_handler(int way, int number, word wanted) {
  struct action action = {.handler = wanted, .flags = SA_RESTART};
  return keep(number, &action, &action) ? action.handler
                                        : ((handler_setter *)handlers.below[way])(number, wanted);
}

static void patch_setter(const struct object *object, const char *name, word *slot) {
  if (!strcmp(name, "sigaction")) {
    patch_import(object, slot, &actions);
  } else if (!strcmp(name, "signal")) {
    patch_import(object, slot, &handlers);
  }
}

void signals_patch(const struct object *object) { object_visit_imports(object, patch_setter); }

static void take_back(int number) {
  struct claim *claim = &claims[number];
  struct action present = present_action(number);
  if (!is_in_driver(present.handler)) {
    if (!claim->dispatched && (present.handler > SIG_IGN || !is_fault(number))) {
      claim->before = present;
      claim->tool =
          span_holds(jvm, present.handler) ? (struct span){0} : objects_span_around(present.handler);
    }
  } else if (is_fault(number)) {
    stand_in_front(number, &present);
  } else if (span_holds(jvm, claim->before.handler)) {
    sigaction(number, &claim->before, 0);
  }
}

void signals_take_back(void) {
  for (int number = 1; number < SIGNALS; number++) {
    take_back(number);
  }
}

static int find_jvm(void) {
  jvm_handle = dlsym(0, "JVM_handle_linux_signal");
  jvm_chains = dlsym(0, "JVM_begin_signal_setting") != 0;
  jvm = objects_span_around((word)jvm_handle);
  /* Where a driver was first, the JVM's own action is no longer known. This is the same. */
  for (int number = 1; number < SIGNALS; number++) {
    if (is_fault(number)) {
      claims[number].before = (struct action){.handler = (word)jvm_alone,
                                              .mask = {~(FAULTS | BIT(SIGTRAP))},
                                              .flags = SA_SIGINFO | SA_RESTART};
    }
  }
  return jvm_handle != 0;
}

static uint8_t start(word env, word type) {
  (void)env, (void)type;
  if (!jvm_handle && !find_jvm()) {
    return 0;
  }
  int driver_was_first = drivers_find();
  signals_take_back();
  /* Its handler may lie below that of a tool which came after it. */
  struct action present = present_action(SIGSEGV);
  if (driver_was_first && is_fault(SIGSEGV) && present.handler > SIG_IGN &&
      !span_holds(jvm, present.handler)) {
    stand_in_front(SIGSEGV, &present);
  }
  lookups_listen(DRIVERS);
  return 1;
}

static void stop(word env, word type) {
  (void)env, (void)type;
  lookups_stop(DRIVERS);
}

void signals_link(word env) {
  static const struct native_method methods[] = {{"start", "()Z", start}, {"stop", "()V", stop}};
  jvm_register(env, "dev/gpuagent/instrumentation/host/SignalGuard", methods,
               sizeof methods / sizeof *methods);
}

#endif
