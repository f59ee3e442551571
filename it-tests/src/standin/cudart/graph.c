// Stream capture and graphs, whose handles are the driver's.
#include "cudart.h"

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  ENTER(cudaStreamBeginCapture_v10000, stream, mode);
  return LEAVE_IN_CONTEXT(cuStreamBeginCapture(stream, (CUstreamCaptureMode)mode));
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  ENTER(cudaStreamEndCapture_v10000, stream, graph);
  return LEAVE_IN_CONTEXT(cuStreamEndCapture(stream, graph));
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
  ENTER(cudaStreamIsCapturing_v10000, stream, status);
  return LEAVE_IN_CONTEXT(cuStreamIsCapturing(stream, (CUstreamCaptureStatus *)status));
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags) {
  ENTER(cudaGraphInstantiate_v12000, executable, graph, flags);
  return LEAVE_IN_CONTEXT(cuGraphInstantiateWithFlags(executable, graph, flags));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags) {
  ENTER(cudaGraphInstantiateWithFlags_v11040, executable, graph, flags);
  return LEAVE_IN_CONTEXT(cuGraphInstantiateWithFlags(executable, graph, flags));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  ENTER(cudaGraphLaunch_v10000, executable, stream);
  return LEAVE_IN_CONTEXT(cuGraphLaunch(executable, stream));
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  ENTER(cudaGraphDestroy_v10000, graph);
  return LEAVE_IN_CONTEXT(cuGraphDestroy(graph));
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  ENTER(cudaGraphExecDestroy_v10000, executable);
  return LEAVE_IN_CONTEXT(cuGraphExecDestroy(executable));
}
