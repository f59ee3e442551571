/* An NVTX tool that a user has chosen. It prints the ranges that are pushed. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

static int push(const char *name) { return printf("tool saw %s\n", name) < 0 || fflush(stdout); }

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_exports) {
  const NvtxExportTableCallbacks *exports = get_exports(NVTX_ETID_CALLBACKS);
  NvtxFunctionTable table = NULL;
  unsigned size = 0;
  exports->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
  *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
  return 1;
}
