/*
 * Hashes the calling thread's Java stack from HotSpot's physical frames, decoding nothing. A
 * compiled frame's return address fixes its whole chain of inlined methods and lines. An
 * interpreted frame has its method and its bytecode pointer. Whatever else turns up gives no hash.
 *
 * It reads only the thread's own frames and what they keep alive, so it needs no safepoint.
 */
#include "tool.h"

#if defined(__x86_64__) && defined(__linux__)
#include "hotspot.h"

/* Of a step. NO_METHOD_ID can be mended. */
enum outcome { GO_ON, DONE, UNKNOWN_FRAME, NO_METHOD_ID };

struct walk {
  uintptr_t pc, sp, fp;
  uint64_t hash;
};

/* The name that all compiled methods share, once one has been seen. */
static uintptr_t nmethod_name;

static void mix(struct walk *walk, uint64_t value) {
  walk->hash = stir(walk->hash, value);
}

/* The address of a method is used again once its class is unloaded. Its jmethodID is not. */
static uintptr_t method_id(uintptr_t method) {
  uintptr_t constant = word_at(method, vm.const_method);
  uintptr_t ids = word_at(word_at(word_at(constant, vm.constants), vm.pool_holder), vm.method_ids);
  uint16_t number = READ(uint16_t, constant + vm.method_number);
  return ids && number < slot(ids, 0) ? slot(ids, number + 1) : 0;
}

/* The native method with which a carrier enters a virtual thread. */
static int enters_continuation(uintptr_t blob) {
  static const char name[] = "enterSpecial";
  uintptr_t constant = word_at(word_at(blob, vm.nmethod_method), vm.const_method);
  uintptr_t symbol = slot(word_at(constant, vm.constants) + vm.pool_size,
                          READ(uint16_t, constant + vm.name_index));
  return READ(uint16_t, symbol + vm.symbol_length) == sizeof name - 1 &&
         starts_with(symbol + vm.symbol_body, name);
}

static uintptr_t handler(uintptr_t blob, int64_t field) {
  return vm.handlers_are_offsets ? blob + integer(blob, field) : word_at(blob, field);
}

static enum outcome from_anchor(struct walk *walk, uintptr_t anchor) {
  walk->sp = word_at(anchor, vm.anchor_sp);
  if (!walk->sp) {
    return DONE;
  }
  walk->fp = word_at(anchor, vm.anchor_fp);
  walk->pc = word_at(anchor, vm.anchor_pc);
  walk->pc = walk->pc ? walk->pc : slot(walk->sp, -1);
  return GO_ON;
}

static enum outcome interpreted(struct walk *walk) {
  uintptr_t fp = walk->fp;
  if (fp <= walk->sp) {
    return UNKNOWN_FRAME;
  }
  uintptr_t id = method_id(slot(fp, METHOD));
  if (!id) {
    return NO_METHOD_ID;
  }
  mix(walk, id);
  mix(walk, slot(fp, BYTECODE));
  walk->pc = slot(fp, RETURN_PC);
  walk->sp = slot(fp, SENDER_SP);
  walk->fp = slot(fp, 0);
  return GO_ON;
}

static enum outcome step_out(struct walk *walk, int32_t words) {
  walk->sp += (uintptr_t)words * WORD;
  walk->pc = slot(walk->sp, -1);
  walk->fp = slot(walk->sp, -2);
  return GO_ON;
}

static enum outcome compiled(struct walk *walk, int is_first) {
  uintptr_t pc = walk->pc;
  uintptr_t blob = blob_at(pc);
  int32_t words = blob ? integer(blob, vm.blob_frame_size) : 0;
  /* Among these is the barrier behind which a virtual thread's frames are still frozen. */
  if (words <= 0) {
    return UNKNOWN_FRAME;
  }
  uintptr_t name = word_at(blob, vm.blob_name);
  if (name != __atomic_load_n(&nmethod_name, __ATOMIC_RELAXED) && starts_with(name, "nmethod")) {
    __atomic_store_n(&nmethod_name, name, __ATOMIC_RELAXED);
  }
  if (name == __atomic_load_n(&nmethod_name, __ATOMIC_RELAXED)) {
    /* A deoptimised frame returns to a handler that all of the method's frames share. */
    if (pc == handler(blob, vm.deopt_handler) || pc == handler(blob, vm.deopt_mh_handler)) {
      /* The JVM saves the original before it patches the frame. */
      __atomic_thread_fence(__ATOMIC_ACQUIRE);
      pc = word_at(walk->sp, integer(blob, vm.original_pc));
    }
  } else if (is_first && starts_with(name, "nep_invoker_blob")) {
    /* An FFM downcall's stub is no frame of Java's, and has no compile id. */
    return step_out(walk, words);
  } else if (!starts_with(name, "native nmethod")) {
    return UNKNOWN_FRAME;
  } else if (!is_first && enters_continuation(blob)) {
    return DONE;
  }
  /* Code addresses are used again, and compile ids are not. */
  mix(walk, (uint64_t)integer(blob, vm.compile_id) << 32U | (uint32_t)(pc - blob));
  return step_out(walk, words);
}

static enum outcome hash_stack(uintptr_t env, uint64_t *hash) {
  /* A redefined method keeps its id, and its bytecode may come to lie where an older version did. */
  struct walk walk = {.hash = 1ULL + __atomic_load_n(&redefinitions, __ATOMIC_RELAXED)};
  enum outcome outcome = from_anchor(&walk, jvm_thread(env) + vm.thread_anchor);
  for (int is_first = 1; outcome == GO_ON; is_first = 0) {
    uintptr_t sp = walk.sp;
    if (is_interpreted(walk.pc)) {
      outcome = interpreted(&walk);
    } else if (walk.pc == (uintptr_t)vm.call_stub_return) {
      outcome = from_anchor(&walk, slot(walk.fp, CALL_WRAPPER) + vm.wrapper_anchor);
    } else {
      outcome = compiled(&walk, is_first);
    }
    if (outcome == GO_ON && walk.sp <= sp) {
      outcome = UNKNOWN_FRAME;
    }
  }
  *hash = walk.hash;
  return outcome;
}

/* HotSpot makes a method's jmethodID only when something asks, as a stack trace does. */
static void make_method_ids(void) {
  enum { PAGE = 128, PAGES = 16 };
  struct frame frames[PAGE];
  int32_t count = PAGE;
  for (int32_t page = 0; page < PAGES && count == PAGE; page++) {
    if (!TOOL_WORKS(GET_STACK_TRACE, 0, (word)page * PAGE, PAGE, (word)frames, (word)&count)) {
      return;
    }
  }
}

/* Call it once. Gives null if it works, and else what this JVM lacks. */
EXPORT word JNI_METHOD(instrumentation_stack_QuickHash_readLayout) {
  const char *lacking = hotspot_read_layout();
  /* The environment lies inside the thread, after its anchor. */
  int64_t env_offset = jvm_start(env) ? (int64_t)(env - jvm_thread(env)) : 0;
  if (!lacking && (env_offset <= vm.thread_anchor || env_offset > 2 * vm.thread_anchor)) {
    lacking = "layout of threads";
  }
  return lacking ? CALL(env, NEW_STRING_UTF, (word)lacking) : 0;
}

/* 0 if the stack has a frame that it cannot vouch for. */
uint64_t quick_stack_hash(uintptr_t env) {
  /* Some frames never get an id, and asking costs more than a Throwable. */
  enum { REST_AFTER_FAILURE = 64 };
  static int32_t resting;
  uint64_t hash = 0;
  enum outcome outcome = hash_stack(env, &hash);
  if (outcome == NO_METHOD_ID && __atomic_sub_fetch(&resting, 1, __ATOMIC_RELAXED) < 0) {
    make_method_ids();
    outcome = hash_stack(env, &hash);
    __atomic_store_n(&resting, outcome == NO_METHOD_ID ? REST_AFTER_FAILURE : 0, __ATOMIC_RELAXED);
  }
  return outcome == DONE ? hash : 0;
}

EXPORT uint64_t JNI_METHOD(instrumentation_stack_QuickHash_hashFrames) {
  return quick_stack_hash(env);
}

#else

uint64_t quick_stack_hash(uintptr_t env) {
  (void)env;
  return 0;
}

#endif
