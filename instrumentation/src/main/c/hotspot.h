/* HotSpot's threads, frames and compiled code, as its tables for debuggers describe them. */
#ifndef GPUAGENT_HOTSPOT_H
#define GPUAGENT_HOTSPOT_H

#include "jvm.h"

/* Offsets and addresses from HotSpot's own tables. */
extern struct layout {
  int64_t thread_anchor, anchor_sp, anchor_pc, anchor_fp, wrapper_anchor;
  int64_t call_stub_return, interpreter_start, interpreter_end;
  int64_t heap_count, heaps, heap_memory, heap_segmap, heap_segment_shift, space_low, space_high;
  int64_t block_size, blob_name, blob_frame_size;
  int64_t compile_id, original_pc, deopt_handler, deopt_mh_handler, handlers_are_offsets;
  int64_t nmethod_method, const_method, constants, method_number, name_index;
  int64_t pool_holder, pool_size, method_ids, symbol_length, symbol_body;
} vm;

/* Words from an interpreted or an entry frame's frame pointer. */
enum { RETURN_PC = 1, SENDER_SP = -1, METHOD = -3, CALL_WRAPPER = -6, BYTECODE = -8 };

enum { WORD = 8 };

#define READ(type, address) (*(type *)(address))

static inline uintptr_t word_at(uintptr_t base, int64_t offset) { return READ(uintptr_t, base + offset); }

static inline int32_t integer(uintptr_t base, int64_t offset) { return READ(int32_t, base + offset); }

static inline uintptr_t slot(uintptr_t frame, int64_t index) { return word_at(frame, index * WORD); }

static inline int starts_with(uintptr_t text, const char *prefix) {
  while (*prefix && READ(char, text) == *prefix) {
    text++;
    prefix++;
  }
  return !*prefix;
}

static inline int is_interpreted(uintptr_t pc) {
  return pc >= (uintptr_t)vm.interpreter_start && pc < (uintptr_t)vm.interpreter_end;
}

/* Precedes the rest. Gives the name of the first thing that the tables lack, or 0. */
const char *hotspot_read_layout(void);
/* The code blob around pc, or 0. */
uintptr_t blob_at(uintptr_t pc);

#endif
