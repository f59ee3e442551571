package dev.gpuagent.backends.cuda;

import dev.gpuagent.recorder.Allocations;
import dev.gpuagent.recorder.HeldMemory;

/** What the program holds through CUDA. */
final class CudaMemory {
  /** What its calls have allocated. */
  final Allocations byAddress;

  /** Of the virtual memory API, with the mappings. It outlasts every context. */
  final Allocations byHandle;

  /** What only CUPTI tells of, such as a library's own buffers, arrays and modules' variables. */
  final Allocations inside;

  /** The buffers in cuDF's pool, which is itself in the first. */
  final Allocations pooled;

  CudaMemory(HeldMemory held) {
    byAddress = held.newTable();
    byHandle = held.newTable();
    inside = held.newTable();
    pooled = held.newTable();
  }
}
