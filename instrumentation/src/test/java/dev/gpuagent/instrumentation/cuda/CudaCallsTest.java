package dev.gpuagent.instrumentation.cuda;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import static org.assertj.core.api.Assertions.assertThat;
class CudaCallsTest {
  @ParameterizedTest
  @ValueSource(strings = {"cublasSgemm", "cublasSetMatrix", "cublasGetVectorAsync", "cufftExecC2C", "cufftPlan1d", "curandGenerateUniform",
    "curandGenerateSeeds", "cusparseSpMV", "cusolverDnSgetrf", "cudnnConvolutionForward", "cudnnSetTensor", "cudnnSetDropoutDescriptor"})
  void interceptsLibraryCallsThatCauseDeviceWork(String function) {
    assertThat(CudaCalls.libraryHandlerOf(function)).isNotNull();
  }
  @ParameterizedTest
  @ValueSource(strings = {"cublasSetStream", "cusparseSpMV_bufferSize", "curandSetPseudoRandomGeneratorSeed", "cudnnSetTensor4dDescriptor", "setExceptionsEnabled"})
  void leavesSettersAndQueriesAlone(String function) {
    assertThat(CudaCalls.libraryHandlerOf(function)).isNull();
  }
}
