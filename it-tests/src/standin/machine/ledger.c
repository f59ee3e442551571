// The truth that tests compare the agent's figures with, written at exit to the file that STANDIN_LEDGER names.
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"

struct tallies ledger_tallies;

static struct account *accounts;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int compare(const void *one, const void *other) {
  const struct account *a = one, *b = other;
  int order = a->board != b->board ? a->board - b->board : strcmp(a->kind, b->kind);
  return order != 0 ? order : strcmp(a->name, b->name);
}

struct account *ledger_account(int board, const char *kind, const char *name, double watts) {
  static void *tree;
  static struct account **end = &accounts;
  struct account *account = malloc(sizeof *account);
  *account = (struct account){.board = board, .kind = kind, .name = strdup(name), .watts = watts};
  pthread_mutex_lock(&lock);
  struct account *known = *(struct account **)tsearch(account, &tree, compare);
  if (known == account) {
    *end = account;
    end = &account->next;
  } else {
    free((void *)account->name);
    free(account);
  }
  pthread_mutex_unlock(&lock);
  return known;
}

// The buffers of one kind and size.
struct holding {
  int board;
  const char *kind;
  uint64_t bytes;
  long live, peak;
};

static void *holdings;

static int compare_holdings(const void *one, const void *other) {
  const struct holding *a = one, *b = other;
  int order = a->board != b->board ? a->board - b->board : strcmp(a->kind, b->kind);
  return order != 0 ? order : (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

void ledger_hold(int board, const char *kind, uint64_t bytes, int buffers) {
  struct holding *holding = malloc(sizeof *holding);
  *holding = (struct holding){.board = board, .kind = kind, .bytes = bytes};
  pthread_mutex_lock(&lock);
  struct holding *known = *(struct holding **)tsearch(holding, &holdings, compare_holdings);
  known->live += buffers;
  known->peak = known->live > known->peak ? known->live : known->peak;
  pthread_mutex_unlock(&lock);
  if (known != holding) free(holding);
}

static void write_holding(const void *node, VISIT visit, void *file) {
  const struct holding *holding = *(struct holding *const *)node;
  if (visit != postorder && visit != leaf) return;
  fprintf(file, "memory\t%d\t%s\t%" PRIu64 "\t%ld\t%ld\n", holding->board, holding->kind, holding->bytes,
          holding->live, holding->peak);
}

static void write_board(FILE *file, int board) {
  struct board_totals totals = timeline_finish(board);
  fprintf(file, "device\t%d\t%" PRIu64 "\t%" PRIu64 "\t%.9f\t%.9f\t%.9f\n", board, totals.elapsed_ns, totals.busy_ns,
          totals.joules, totals.idle_joules, totals.other_joules);
  fprintf(file, "peak\t%d\t%" PRIu64 "\n", board, boards[board].most_allocated);
  pthread_mutex_lock(&lock);
  for (const struct account *account = accounts; account; account = account->next) {
    if (account->board != board || account->count == 0) continue;
    fprintf(file, "op\t%d\t%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%.9f\n", board, account->kind, account->name,
            account->count, account->ns, account->bytes, account->joules);
  }
  pthread_mutex_unlock(&lock);
}

static void write_tally(FILE *file, const char *name, long value) { fprintf(file, "count\t%s\t%ld\n", name, value); }

__attribute__((destructor)) static void write_ledger(void) {
  const char *path = getenv("STANDIN_LEDGER");
  if (!path || !*path) return;
  FILE *file = fopen(path, "we");
  if (!file) {
    fprintf(stderr, "stand-in GPU: cannot write the ledger %s: %s\n", path, strerror(errno));
    return;
  }
  locale_t previous = uselocale(newlocale(LC_ALL_MASK, "C", NULL));  // for decimal points
  for (int board = 0; board < scenario.devices; board++) write_board(file, board);
  pthread_mutex_lock(&lock);
  twalk_r(holdings, write_holding, file);
  pthread_mutex_unlock(&lock);
  write_tally(file, "events-created", ledger_tallies.events_created);
  write_tally(file, "events-live", ledger_tallies.events_live);
  write_tally(file, "events-orphaned", ledger_tallies.events_orphaned);
  write_tally(file, "events-captured", ledger_tallies.events_captured);
  write_tally(file, "stale-event-uses", ledger_tallies.stale_event_uses);
  write_tally(file, "streams-created", ledger_tallies.streams_created);
  write_tally(file, "streams-live", ledger_tallies.streams_live);
  write_tally(file, "captures-invalidated", ledger_tallies.captures_invalidated);
  write_tally(file, "records-dropped", ledger_tallies.records_dropped);
  write_tally(file, "records-of-polling", ledger_tallies.records_of_polling);
  write_tally(file, "records-zeroed", ledger_tallies.records_zeroed);
  write_tally(file, "records-unfinished", ledger_tallies.records_unfinished);
  freelocale(uselocale(previous));
  fclose(file);
}
