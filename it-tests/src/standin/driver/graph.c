// Graphs, which come only from capture. Their nodes run one after another, in the order of capture.
#include <stdlib.h>

#include "driver.h"

struct CUgraph_st {
  struct pooled pooled;
  struct work *nodes;
  size_t count;
};

struct CUgraphExec_st {
  struct CUgraph_st graph;
  struct owner owner;
};

static struct pool graphs = {.object_size = sizeof(struct CUgraph_st)};
static struct pool executables = {.object_size = sizeof(struct CUgraphExec_st)};
static uint32_t last_id;

CUgraph graph_create(void) {
  last_id++;  // graphs and executable graphs share one numbering, and records carry the executable's
  return pool_take(&graphs);
}

void graph_add(CUgraph graph, const struct work *work) {
  graph->nodes = reallocarray(graph->nodes, graph->count + 1, sizeof *work);
  if (!graph->nodes) machine_abort("out of memory");
  graph->nodes[graph->count++] = *work;
}

void graph_destroy(CUgraph graph) {
  free(graph->nodes);
  pool_give_back(graph);
}

static CUresult instantiate(CUgraphExec *result, CUgraph graph) {
  CUcontext context;
  TRY(context_current(&context));
  if (!pool_holds(&graphs, graph)) return CUDA_ERROR_INVALID_VALUE;
  CUgraphExec executable = *result = pool_take(&executables);
  executable->owner = owner_of(context);
  uint32_t id = ++last_id;
  for (size_t i = 0; i < graph->count; i++) {
    struct work node = graph->nodes[i];
    node.graph = id;
    node.graph_node = (uint64_t)id << 32 | i;
    graph_add(&executable->graph, &node);
  }
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph, unsigned long long flags) {
  ENTER(cuGraphInstantiateWithFlags);
  return driver_leave(instantiate(executable, graph));
}

CUresult cuGraphInstantiate_v2(CUgraphExec *executable, CUgraph graph, CUgraphNode *bad_node, char *log, size_t size) {
  ENTER(cuGraphInstantiate_v2);
  if (log && size) *log = '\0';
  return driver_leave(instantiate(executable, graph));
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  ENTER(cuGraphLaunch);
  REQUIRE(pool_holds(&executables, executable), CUDA_ERROR_INVALID_VALUE);
  REQUIRE(owner_alive(executable->owner), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  CHECK(stream_resolve(&stream));
  for (size_t i = 0; i < executable->graph.count; i++) CHECK(stream_submit(stream, &executable->graph.nodes[i]));
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuGraphDestroy(CUgraph graph) {
  ENTER(cuGraphDestroy);
  REQUIRE(pool_holds(&graphs, graph), CUDA_ERROR_INVALID_VALUE);
  graph_destroy(graph);
  return driver_leave(CUDA_SUCCESS);
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  ENTER(cuGraphExecDestroy);
  REQUIRE(pool_holds(&executables, executable), CUDA_ERROR_INVALID_VALUE);
  graph_destroy(&executable->graph);
  return driver_leave(CUDA_SUCCESS);
}
