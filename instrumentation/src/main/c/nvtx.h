/* NVTX as a source of ranges. It is headers only, so each library has a copy of its own. */
#ifndef GPUAGENT_NVTX_H
#define GPUAGENT_NVTX_H

#include "system.h"

/* NvtxExportTableCallbacks. A table has the addresses of a copy's function pointers. */
struct nvtx_exports {
  size_t bytes;
  int (*get_table)(int module, word ***table, unsigned *last);
};

/* Whether a copy that has been used calls another tool. */
int nvtx_is_taken(const struct nvtx_exports *copy);
/* Has a copy call the agent. */
void nvtx_connect(const struct nvtx_exports *copy);

#endif
