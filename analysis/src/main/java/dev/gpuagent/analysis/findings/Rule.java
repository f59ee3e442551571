package dev.gpuagent.analysis.findings;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The rules, with what each advises: to the author of the calls, and to the user of a library. */
enum Rule {
  ALLOC_IN_LOOP("Allocate once, before the loop, and reuse the buffer.", Rule.FEWER_CALLS),
  OUT_OF_MEMORY(
      "Have the lines that hold the most release it sooner, or ask for less at a time, as with smaller batches.",
      null),
  LEAKED_MEMORY(
      "Release each one when its work is done.",
      "Close or dispose of what %s makes when its work is done."),
  REPEATED_COMPILE(
      "Compile once, and keep the program or module and its kernels.",
      "Call %s once, or on one object that you keep, so that the library can keep its compiled code."),
  TINY_KERNELS(
      "Give each launch more work, or fuse the kernels. On CUDA, a graph also helps.",
      Rule.FEWER_CALLS),
  SYNC_PER_LAUNCH(
      "Queue many launches and wait once: a queue or stream already keeps their order.",
      Rule.FEWER_CALLS),
  BLOCKING_COPY(
      "Keep the data on the device, or copy without blocking (from a direct buffer) and wait later.",
      Rule.FEWER_CALLS),
  SMALL_COPIES(
      "Gather the data and copy it in one piece, or pass small values as kernel arguments.",
      Rule.FEWER_CALLS),
  PAGEABLE_COPY(
      "Use pinned memory (cuMemAllocHost, cudaHostAlloc): the driver then skips its staging copy.",
      "Give %s pinned memory if the library offers it, or leave the data on the device between calls."),
  REPEATED_UPLOAD(
      "Keep it on the device, and upload it only when it has changed.",
      "If %s can keep data on the device between calls, give it this data only when that has changed."),
  SMALL_GROUPS(
      "Make the size of a group a multiple of %s, such as %s.",
      "If %s lets you choose the size of a group or block, choose a larger one, such as 256."),
  SMALL_GRID(
      "Spread the work over more threads and groups, put several inputs into one launch, or run several launches side by side on queues or streams of their own.",
      "Give %s more data in each call, or call it from several threads with a queue or stream each."),
  LOW_OCCUPANCY(
      "Cap its registers with __launch_bounds__ or -maxrregcount, or split the kernel. Check that it does not spill then.",
      null),
  THROTTLED(
      "Check the card's cooling, its power limit and its supply, or spread the work over more GPUs.",
      null),
  IDLE_GAP("Make this code faster, or move it to the GPU or to another thread.", null);

  /** A library's user can do nothing about each of these habits, and one thing about them all. */
  static final String FEWER_CALLS =
      "Call %s less often, with more data each time. If the library can keep data on the device or work asynchronously, use that.";

  final String advice;

  /** It takes the library's method. Null where the advice is the same. */
  final @Nullable String libraryAdvice;

  Rule(String advice, @Nullable String libraryAdvice) {
    this.advice = advice;
    this.libraryAdvice = libraryAdvice;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
