// Stream capture, and the calls that spoil one.
#include <stdlib.h>

#include "driver.h"

struct capture {
  CUstream stream;  // where it began; streams that joined follow through next_in_capture
  CUgraph graph;
  CUstreamCaptureMode mode;
  pthread_t thread;
  uint64_t id;
  bool invalid;
  struct capture *next;
};

static struct capture *captures;
static uint64_t last_id;
static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

static void remove_capture(struct capture *capture) {
  struct capture **link = &captures;
  while (*link != capture) link = &(*link)->next;
  *link = capture->next;
  for (CUstream stream = capture->stream; stream; stream = stream->next_in_capture) stream->capture = NULL;
  free(capture);
}

static void capture_invalidate(CUstream stream) {
  if (!stream->capture->invalid) ledger_tallies.captures_invalidated++;
  stream->capture->invalid = true;
}

static struct capture *find(uint64_t id) {
  struct capture *capture = captures;
  while (capture && capture->id != id) capture = capture->next;
  return capture;
}

uint64_t capture_id(CUstream stream) { return stream->capture ? stream->capture->id : 0; }

void capture_invalidate_id(uint64_t id) {
  struct capture *capture = find(id);
  if (capture) capture_invalidate(capture->stream);
}

CUresult capture_join(CUstream stream, uint64_t id) {
  struct capture *capture = find(id);
  if (!capture) return CUDA_ERROR_INVALID_VALUE;
  if (stream->capture == capture) return CUDA_SUCCESS;
  if (stream->capture || stream_is_legacy(stream)) {
    capture_invalidate(capture->stream);
    return stream->capture ? CUDA_ERROR_STREAM_CAPTURE_MERGE : CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  }
  stream->capture = capture;
  stream->next_in_capture = capture->stream->next_in_capture;
  capture->stream->next_in_capture = stream;
  return CUDA_SUCCESS;
}

void capture_abandon(CUcontext context, CUstream only_stream) {
  for (struct capture *capture = captures, *next; capture; capture = next) {
    next = capture->next;
    if (only_stream ? capture != only_stream->capture : capture->stream->owner.context != context) continue;
    graph_destroy(capture->graph);
    remove_capture(capture);
  }
}

CUresult capture_add(CUstream stream, const struct work *work) {
  if (stream->capture->invalid) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  graph_add(stream->capture->graph, work);
  return CUDA_SUCCESS;
}

typedef bool conflict_test(const struct capture *capture, CUcontext context);

static bool forbids_unsafe_calls(const struct capture *capture, CUcontext unused) {
  if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED) return false;
  if (pthread_equal(capture->thread, pthread_self())) return true;
  return capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL && thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
}

static bool is_in_context(const struct capture *capture, CUcontext context) {
  return capture->stream->owner.context == context;
}

static bool blocks_legacy_stream(const struct capture *capture, CUcontext context) {
  return is_in_context(capture, context) && stream_is_blocking(capture->stream);
}

static CUresult invalidate_all(conflict_test *conflicts, CUcontext context, CUresult error) {
  CUresult result = CUDA_SUCCESS;
  for (struct capture *capture = captures; capture; capture = capture->next) {
    if (!conflicts(capture, context)) continue;
    capture_invalidate(capture->stream);
    result = error;
  }
  return result;
}

CUresult capture_check_unsafe_call(void) {
  return invalidate_all(forbids_unsafe_calls, NULL, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

CUresult capture_check_context_idle(CUcontext context) {
  return invalidate_all(is_in_context, context, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

CUresult capture_check_legacy_use(CUstream stream) {
  if (!stream_is_legacy(stream)) return CUDA_SUCCESS;
  return invalidate_all(blocks_legacy_stream, stream->owner.context, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
}

CUresult capture_check_not_capturing(CUstream stream) {
  if (!stream->capture) return CUDA_SUCCESS;
  capture_invalidate(stream);
  return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode) {
  ENTER(cuStreamBeginCapture_v2);
  CHECK(stream_resolve(&stream));
  REQUIRE(mode <= CU_STREAM_CAPTURE_MODE_RELAXED, CUDA_ERROR_INVALID_VALUE);
  REQUIRE(!stream_is_legacy(stream), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  REQUIRE(!stream->capture, CUDA_ERROR_ILLEGAL_STATE);
  stream->capture = malloc(sizeof *stream->capture);
  *stream->capture = (struct capture){stream, graph_create(), mode, pthread_self(), ++last_id, .next = captures};
  stream->next_in_capture = NULL;
  captures = stream->capture;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
  ENTER(cuStreamEndCapture);
  CHECK(stream_resolve(&stream));
  struct capture *capture = stream->capture;
  REQUIRE(capture, CUDA_ERROR_ILLEGAL_STATE);
  REQUIRE(capture->stream == stream, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
  REQUIRE(capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || pthread_equal(capture->thread, pthread_self()),
          CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
  if (capture->invalid) {
    *graph = NULL;
    capture_abandon(stream->owner.context, stream);
    return driver_leave(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  }
  *graph = capture->graph;
  remove_capture(capture);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
  ENTER(cuStreamIsCapturing);
  CHECK(stream_resolve(&stream));
  for (struct capture *capture = captures; capture && stream_is_legacy(stream); capture = capture->next) {
    REQUIRE(!blocks_legacy_stream(capture, stream->owner.context), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  }
  if (!stream->capture) *status = CU_STREAM_CAPTURE_STATUS_NONE;
  else *status = stream->capture->invalid ? CU_STREAM_CAPTURE_STATUS_INVALIDATED : CU_STREAM_CAPTURE_STATUS_ACTIVE;
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  ENTER(cuThreadExchangeStreamCaptureMode);
  REQUIRE(mode && *mode <= CU_STREAM_CAPTURE_MODE_RELAXED, CUDA_ERROR_INVALID_VALUE);
  CUstreamCaptureMode previous = thread_mode;
  thread_mode = *mode;
  *mode = previous;
  return driver_leave(CUDA_SUCCESS);
}
