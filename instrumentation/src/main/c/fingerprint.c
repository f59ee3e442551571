#include "fingerprint.h"

#include "system.h"

enum { PAGE = 4096, LANES = 4, SAMPLE_PIECES = 16, SAMPLE_PIECE = 128, MOST_PIECES = 16384 };

/* A nanosecond of hashing is paid off in so many. */
enum { PRICE = 100 };

/* Samples may go further into debt than whole passes, so that those never crowd them out. */
static const int64_t SAMPLE_CREDIT_NS = 250LL * MILLISECOND;
static const int64_t WHOLE_CREDIT_NS = 200LL * MILLISECOND;
/* Write-combined memory reads a hundred times slower than any other. */
static const int64_t LONGEST_PASS_NS = 50LL * MILLISECOND;

static int64_t paid_off_ns;

#ifdef __linux__
static int64_t wall_ns(void) { return now_ns(); }

static int64_t spent_ns(void) {
  enum { THREAD_CPU_TIME = 3 };
  struct time time = {0, 0};
  clock_gettime(THREAD_CPU_TIME, &time);
  return time.seconds * SECOND + time.nanoseconds;
}

static int can_read(word page) { return is_readable(page); }
#else
/* The library links nothing on Windows. The counter's rate is near enough for a budget. */
static int64_t wall_ns(void) { return (int64_t)(__builtin_readcyclecounter() / 3); }

static int64_t spent_ns(void) { return wall_ns(); }

static int can_read(word page) { return (void)page, 0; }
#endif

static uint64_t hash_piece(uint64_t hash, const uint8_t *piece, word bytes) {
  uint64_t lanes[LANES] = {hash, 1, 2, 3};
  for (word at = 0; at < bytes; at += sizeof lanes) {
    for (word lane = 0; lane < LANES; lane++) {
      uint64_t value = 0;
      __builtin_memcpy(&value, piece + at + lane * sizeof value, sizeof value);
      lanes[lane] = stir(lanes[lane], value);
    }
  }
  return stir(stir(stir(lanes[0], lanes[1]), lanes[2]), lanes[3]);
}

/* The first lies at the start and the last at the end. Of those, some are taken in steps. */
struct pieces {
  word count, bytes, from, step;
};

static uint64_t hash_pieces(struct memory memory, struct pieces pieces, int64_t until_ns) {
  enum { PIECES_PER_LOOK = 64 };
  uint64_t hash = 0;
  word probed = 0;
  for (word i = pieces.from; i < pieces.count; i += pieces.step) {
    const uint8_t *piece = memory.start + (memory.bytes - pieces.bytes) * i / (pieces.count - 1);
    word first = (word)piece / PAGE;
    word last = ((word)piece + pieces.bytes - 1) / PAGE;
    for (word page = first == probed ? first + 1 : first; !memory.is_array && page <= last; page++) {
      if (!can_read(page * PAGE)) {
        return UNREADABLE;
      }
    }
    probed = last;
    hash = hash_piece(hash, piece, pieces.bytes);
    if (i / pieces.step % PIECES_PER_LOOK == PIECES_PER_LOOK - 1 && spent_ns() > until_ns) {
      return NO_TIME_LEFT;
    }
  }
  return hash > UNREADABLE ? hash : ~hash;
}

static uint64_t on_credit(struct memory memory, struct pieces pieces, int64_t credit_ns) {
  int64_t now = wall_ns();
  int64_t due = LOAD(paid_off_ns);
  if (due - now > PRICE * credit_ns) {
    return NO_TIME_LEFT;
  }
  if (due < now) {
    REPLACE(paid_off_ns, due, now);
  }
  int64_t start_ns = spent_ns();
  uint64_t hash = hash_pieces(memory, pieces, start_ns + LONGEST_PASS_NS);
  ADD(paid_off_ns, PRICE * (spent_ns() - start_ns));
  return hash;
}

uint64_t fingerprint_sample(struct memory memory) {
  return on_credit(memory, (struct pieces){SAMPLE_PIECES, SAMPLE_PIECE, 0, 1}, SAMPLE_CREDIT_NS);
}

word fingerprint_parts(struct memory memory) { return (memory.bytes - 1) / PAGE / MOST_PIECES + 1; }

uint64_t fingerprint_part(struct memory memory, word part) {
  struct pieces pages = {memory.bytes / PAGE + 1, PAGE, part, fingerprint_parts(memory)};
  return on_credit(memory, pages, WHOLE_CREDIT_NS);
}
