#ifdef __linux__
#include "hotspot.h"

enum { FREE_SEGMENT = 0xFF };

struct layout vm;

/* Each byte of the segment map says how far back its block starts. */
uintptr_t blob_at(uintptr_t pc) {
  for (int64_t i = 0; i < vm.heap_count; i++) {
    uintptr_t heap = slot(vm.heaps, i);
    uintptr_t low = word_at(heap, vm.heap_memory + vm.space_low);
    if (pc >= low && pc < word_at(heap, vm.heap_memory + vm.space_high)) {
      uintptr_t map = word_at(heap, vm.heap_segmap + vm.space_low);
      uint32_t shift = (uint32_t)integer(heap, vm.heap_segment_shift);
      uintptr_t segment = (pc - low) >> shift;
      for (uint8_t back = READ(uint8_t, map + segment); back; back = READ(uint8_t, map + segment)) {
        if (back == FREE_SEGMENT || back > segment) {
          return 0;
        }
        segment -= back;
      }
      return low + (segment << shift) + vm.block_size;
    }
  }
  return 0;
}

/* The name of the first thing that the tables lack. */
static const char *lacking;

static int64_t need(const char *type, const char *field) {
  int64_t value = jvm_layout(type, field);
  if (value < 0 && !lacking) {
    lacking = field ? field : type;
  }
  return value;
}

static int64_t read_static(const char *type, const char *field) {
  int64_t address = need(type, field);
  return lacking ? 0 : READ(int64_t, address);
}

static void read_layout(void) {
  vm.thread_anchor = need("JavaThread", "_anchor");
  vm.anchor_sp = need("JavaFrameAnchor", "_last_Java_sp");
  vm.anchor_pc = need("JavaFrameAnchor", "_last_Java_pc");
  vm.anchor_fp = need("JavaFrameAnchor", "_last_Java_fp");
  vm.wrapper_anchor = need("JavaCallWrapper", "_anchor");
  vm.call_stub_return = read_static("StubRoutines", "_call_stub_return_address");
  vm.heap_memory = need("CodeHeap", "_memory");
  vm.heap_segmap = need("CodeHeap", "_segmap");
  vm.heap_segment_shift = need("CodeHeap", "_log2_segment_size");
  vm.space_low = need("VirtualSpace", "_low");
  vm.space_high = need("VirtualSpace", "_high");
  vm.block_size = need("HeapBlock", 0);
  vm.blob_name = need("CodeBlob", "_name");
  vm.blob_frame_size = need("CodeBlob", "_frame_size");
  vm.compile_id = need("nmethod", "_compile_id");
  vm.original_pc = need("nmethod", "_orig_pc_offset");
  vm.handlers_are_offsets = jvm_layout("nmethod", "_deopt_handler_offset") >= 0;
  if (vm.handlers_are_offsets) {
    vm.deopt_handler = need("nmethod", "_deopt_handler_offset");
    vm.deopt_mh_handler = need("nmethod", "_deopt_mh_handler_offset");
    vm.nmethod_method = need("nmethod", "_method");
  } else {
    vm.deopt_handler = need("CompiledMethod", "_deopt_handler_begin");
    vm.deopt_mh_handler = need("CompiledMethod", "_deopt_mh_handler_begin");
    vm.nmethod_method = need("CompiledMethod", "_method");
  }
  vm.const_method = need("Method", "_constMethod");
  vm.constants = need("ConstMethod", "_constants");
  vm.method_number = need("ConstMethod", "_method_idnum");
  vm.name_index = need("ConstMethod", "_name_index");
  vm.pool_holder = need("ConstantPool", "_pool_holder");
  vm.pool_size = need("ConstantPool", 0);
  vm.method_ids = need("InstanceKlass", "_methods_jmethod_ids");
  vm.symbol_length = need("Symbol", "_length");
  vm.symbol_body = need("Symbol", "_body");
  int64_t buffer = need("StubQueue", "_stub_buffer");
  int64_t limit = need("StubQueue", "_buffer_limit");
  int64_t length = need("GrowableArrayBase", "_len");
  int64_t elements = need("GrowableArray<int>", "_data");
  uintptr_t interpreter = read_static("AbstractInterpreter", "_code");
  uintptr_t heaps = read_static("CodeCache", "_heaps");
  if (!lacking) {
    vm.interpreter_start = READ(int64_t, interpreter + buffer);
    vm.interpreter_end = vm.interpreter_start + integer(interpreter, limit);
    vm.heap_count = integer(heaps, length);
    vm.heaps = READ(int64_t, heaps + elements);
  }
}

const char *hotspot_read_layout(void) {
  static struct mutex lock;
  static int is_read;
  pthread_mutex_lock(&lock);
  if (!is_read) {
    read_layout();
  }
  is_read = 1;
  pthread_mutex_unlock(&lock);
  return lacking;
}

#endif
