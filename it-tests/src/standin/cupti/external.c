// External correlation ids: one stack per thread and kind.
#include "activity.h"

enum { MAX_DEPTH = 64 };

static _Thread_local struct stack {
  int depth;
  uint64_t ids[MAX_DEPTH];
} stacks[CUPTI_EXTERNAL_CORRELATION_KIND_SIZE];

static CUptiResult check(CUpti_ExternalCorrelationKind kind) {
  bool known = kind > CUPTI_EXTERNAL_CORRELATION_KIND_INVALID && kind < CUPTI_EXTERNAL_CORRELATION_KIND_SIZE;
  return known ? control_availability() : CUPTI_ERROR_INVALID_PARAMETER;
}

bool external_innermost(CUpti_ExternalCorrelationKind kind, uint64_t *id) {
  const struct stack *stack = &stacks[kind];
  if (stack->depth) *id = stack->ids[stack->depth - 1];
  return stack->depth;
}

CUptiResult cuptiActivityPushExternalCorrelationId(CUpti_ExternalCorrelationKind kind, uint64_t id) {
  if (check(kind)) return check(kind);
  struct stack *stack = &stacks[kind];
  if (stack->depth == MAX_DEPTH) machine_abort("%d external correlation ids pushed and not popped", MAX_DEPTH);
  stack->ids[stack->depth++] = id;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityPopExternalCorrelationId(CUpti_ExternalCorrelationKind kind, uint64_t *id) {
  if (check(kind)) return check(kind);
  struct stack *stack = &stacks[kind];
  if (stack->depth == 0) return CUPTI_ERROR_QUEUE_EMPTY;
  stack->depth--;
  if (id) *id = stack->ids[stack->depth];
  return CUPTI_SUCCESS;
}
