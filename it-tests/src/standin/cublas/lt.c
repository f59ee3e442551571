// The part of cuBLASLt that ONNX Runtime's CUDA provider binds when it loads. Only its handles work.
#include <stdlib.h>

#define NOT_SUPPORTED 15
#include "tools/stub.h"

int cublasLtCreate(void **handle) {
  *handle = malloc(1);
  return 0;
}

int cublasLtDestroy(void *handle) {
  free(handle);
  return 0;
}

STUB(cublasLtMatmul)
STUB(cublasLtMatmulAlgoConfigSetAttribute)
STUB(cublasLtMatmulAlgoGetHeuristic)
STUB(cublasLtMatmulAlgoInit)
STUB(cublasLtMatmulDescCreate)
STUB(cublasLtMatmulDescDestroy)
STUB(cublasLtMatmulDescSetAttribute)
STUB(cublasLtMatmulPreferenceCreate)
STUB(cublasLtMatmulPreferenceDestroy)
STUB(cublasLtMatmulPreferenceSetAttribute)
STUB(cublasLtMatrixLayoutCreate)
STUB(cublasLtMatrixLayoutDestroy)
STUB(cublasLtMatrixLayoutSetAttribute)
STUB(cublasLtMatrixTransform)
STUB(cublasLtMatrixTransformDescCreate)
STUB(cublasLtMatrixTransformDescDestroy)
