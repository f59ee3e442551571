/*
 * A program calls an extension's function by a pointer, which no table holds. So it gets a stub in
 * that pointer's place. Stubs are never freed, and serve every later recording. Java is woken only
 * when one is called, as some bindings look every function up.
 */
#ifdef __linux__
#include "cl.h"
#include "jvm.h"
#include "lookups.h"
#include "objects.h"

#define FINDER "clGetExtensionFunctionAddress"

/* An extension's function may take more than any in a table: one of 2024 takes 16. */
#define PARAMETERS                                                                                 \
  word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l,  \
      word m, word n, word o, word p, word q, word r, word s, word t
#define STUB(eights, ones)                                                                         \
  static word stub_##eights##_##ones(PARAMETERS) {                                                 \
    return call(8 * (eights) + (ones),                                                             \
                (word[]){a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t});             \
  }
#define NAME(eights, ones) stub_##eights##_##ones,
#define ALL(X)                                                                                     \
  EIGHT(X, 0) EIGHT(X, 1) EIGHT(X, 2) EIGHT(X, 3) EIGHT(X, 4) EIGHT(X, 5) EIGHT(X, 6) EIGHT(X, 7)  \
  EIGHT(X, 8) EIGHT(X, 9) EIGHT(X, 10) EIGHT(X, 11) EIGHT(X, 12) EIGHT(X, 13) EIGHT(X, 14)         \
  EIGHT(X, 15) EIGHT(X, 16) EIGHT(X, 17) EIGHT(X, 18) EIGHT(X, 19)

enum { WORDS_PASSED = 20, STUBS = 160, MAX_DESCRIBED = 64 };

typedef word function(PARAMETERS);

static struct stub {
  const char *name;
  function *below;
  const struct signature *signature;
  /* Of a function that finds others: the position of their name, from 1. */
  int32_t name_at;
  int32_t was_missed;
} stubs[STUBS];

static struct {
  const char *name;
  struct signature signature;
} described[MAX_DESCRIBED];

static struct mutex lock;
static int32_t stub_count, described_count;
/* Whether Java has described the functions for this recording. */
static int32_t is_ready;
/* Whether a function went without a stub, and whether this recording has heard of it. */
static int32_t ran_out, has_told_of_it;

/* Whether a stub has been called, and else whether an extension's work has shown all the same. */
static int32_t is_in_use, has_older_pointers;

void cl_check_event(word event) {
  enum { COMMAND_TYPE = 0x11D1, COMMAND_BUFFER = 0x12A8, FIRST_UNIFIED = 0x4204, LAST_UNIFIED = 0x4207 };
  word type = LOAD(is_in_use) ? 0 : cl_ask(GET_EVENT_INFO, event, COMMAND_TYPE);
  if (type == COMMAND_BUFFER || (type >= FIRST_UNIFIED && type <= LAST_UNIFIED)) {
    STORE(has_older_pointers, 1);
  }
}

static word pass(const struct stub *stub, const word a[WORDS_PASSED]) {
  return stub->below(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                     a[12], a[13], a[14], a[15], a[16], a[17], a[18], a[19]);
}

word cl_pass_stub(const struct stub *stub, const word arguments[MAX_ARGUMENTS]) {
  word all[WORDS_PASSED] = {0};
  memcpy(all, arguments, MAX_ARGUMENTS * sizeof(word));
  return pass(stub, all);
}

void cl_miss_call(struct stub *stub) { STORE(stub->was_missed, 1); }

static const struct signature *signature_of(struct stub *stub) {
  for (int32_t i = 0; !LOAD(stub->signature) && i < LOAD(described_count); i++) {
    if (LOAD(described[i].signature.epoch) && !strcmp(described[i].name, stub->name)) {
      STORE(stub->signature, &described[i].signature);
    }
  }
  return LOAD(stub->signature);
}

static __attribute__((noinline)) word call(int number, word *arguments) {
  struct stub *stub = &stubs[number];
  if (stub->name_at) {
    return cl_stub_for((const char *)arguments[stub->name_at - 1], pass(stub, arguments));
  }
  if (!LOAD(is_in_use)) {
    STORE(is_in_use, 1);
  }
  /* Bytecode interception has recorded a call that it claims. */
  int is_heard = lookups_are_heard_by(GPU_USE) && !claimed;
  if (is_heard && !LOAD(is_ready)) {
    cl_ask_for_hooks();
  }
  int is_early = !LOAD(is_ready);
  const struct signature *signature = signature_of(stub);
  if (is_heard && (is_early || !signature)) {
    cl_miss_call(stub);
  }
  if (!signature || signature->details[ROLE] == FORWARD || is_forked_child()) {
    return pass(stub, arguments);
  }
  cl_before_buffer_call(signature->details[ROLE], arguments);
  word result = cl_call(signature, stub, arguments);
  cl_after_buffer_call(signature->details[ROLE], arguments, result);
  return result;
}

ALL(STUB)
static function *const entries[STUBS] = {ALL(NAME)};

/* An extension's names end in its vendor's capitals. A core function is seen in its table. */
static int may_do_work(const char *name) {
  size_t length = strlen(name);
  int has_vendor = length > 2 && name[length - 1] <= 'Z' && name[length - 1] >= 'A' &&
                   name[length - 2] <= 'Z' && name[length - 2] >= 'A';
  return has_vendor && is_among(name, "cl") && !is_among(name, "clGet clSet clIcd clLog");
}

word cl_stub_for(const char *name, word function_found) {
  if (!function_found || !name || is_forked_child()) {
    return function_found;
  }
  int name_at = !strcmp(name, FINDER) + 2 * !strcmp(name, FINDER "ForPlatform");
  if (!name_at && !may_do_work(name)) {
    return function_found;
  }
  pthread_mutex_lock(&lock);
  int32_t i = 0;
  /* A look-up may pass a stub and then a hook. One function may have two names. */
  while (i < stub_count && (word)entries[i] != function_found &&
         ((word)stubs[i].below != function_found || strcmp(stubs[i].name, name) != 0)) {
    i++;
  }
  const char *copy = i == stub_count && i < STUBS ? strdup(name) : 0;
  if (copy) {
    stubs[i] = (struct stub){.name = copy, .below = (function *)function_found, .name_at = name_at};
    ADD(stub_count, 1);
  }
  word entry = i < stub_count ? (word)entries[i] : 0;
  pthread_mutex_unlock(&lock);
  if (!entry) {
    STORE(ran_out, 1);
    cl_ask_for_hooks();
  }
  return entry ? entry : function_found;
}

void cl_reset_stubs(void) {
  STORE(is_ready, 0);
  STORE(has_told_of_it, 0);
  STORE(has_older_pointers, 0);
  for (int32_t i = 0; i < LOAD(stub_count); i++) {
    STORE(stubs[i].was_missed, 0);
  }
}

#define NATIVE(name, ...) JNI_METHOD(backends_opencl_Stubs_##name, ##__VA_ARGS__)

/* For one thread. */
EXPORT word NATIVE(signatureOf, word function_name) {
  char *name = jvm_text(env, function_name);
  int32_t i = 0;
  while (name && i < described_count && strcmp(described[i].name, name) != 0) {
    i++;
  }
  if (name && i == described_count && i < MAX_DESCRIBED) {
    described[i].name = name;
    ADD(described_count, 1);
  } else {
    free(name);
  }
  return i < described_count && name ? (word)&described[i].signature : 0;
}

EXPORT void NATIVE(setReady) { STORE(is_ready, 1); }

EXPORT word NATIVE(takeMissed) {
  for (int32_t i = 0; i < LOAD(stub_count); i++) {
    if (LOAD(stubs[i].was_missed) && SWAP(stubs[i].was_missed, 0)) {
      return (word)stubs[i].name;
    }
  }
  return 0;
}

EXPORT uint8_t NATIVE(takeOlderPointers) { return SWAP(has_older_pointers, 0); }

EXPORT uint8_t NATIVE(takeShortage) { return LOAD(ran_out) && !SWAP(has_told_of_it, 1); }

EXPORT word NATIVE(stubFor, word function_name, word function_found) {
  char *name = lookups_are_heard_by(GPU_USE) ? jvm_text(env, function_name) : 0;
  word stub = name ? cl_stub_for(name, function_found) : 0;
  free(name);
  return stub;
}

#endif
