// The rest of cuBLAS that ONNX Runtime's CUDA provider binds when it loads.
#define NOT_SUPPORTED 15
#include "tools/stub.h"

STUB(cublasDcopy_v2)
STUB(cublasDgeam)
STUB(cublasDgemmBatched)
STUB(cublasDgemmStridedBatched)
STUB(cublasDgemm_v2)
STUB(cublasDgetrfBatched)
STUB(cublasDgetriBatched)
STUB(cublasGemmBatchedEx)
STUB(cublasGemmEx)
STUB(cublasGemmStridedBatchedEx)
STUB(cublasScopy_v2)
STUB(cublasSgeam)
STUB(cublasSgemmBatched)
STUB(cublasSgemmStridedBatched)
STUB(cublasSgetrfBatched)
STUB(cublasSgetriBatched)
STUB(cublasSscal_v2)
