package dev.gpuagent.backends.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CudaCallsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "cublasSgemm",
        "cublasSetMatrix",
        "cublasGetVectorAsync",
        "cufftExecC2C",
        "cufftPlan1d",
        "curandGenerateUniform",
        "curandGenerateSeeds",
        "cusparseSpMV",
        "cusolverDnSgetrf",
        "cudnnConvolutionForward",
        "cudnnSetTensor",
        "cudnnSetDropoutDescriptor"
      })
  void interceptsLibraryCallsThatCauseDeviceWork(String function) {
    assertThat(CudaCalls.libraryHandlerOf(function)).isNotNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cublasSetStream",
        "cublasGetSmCountTarget",
        "cusparseCsrGet",
        "cusparseCooSetPointers",
        "curandGetDirectionVectors32",
        "cudnnGetConvolutionForwardAlgorithm_v7",
        "cusparseSpMV_bufferSize",
        "curandSetPseudoRandomGeneratorSeed",
        "cudnnSetTensor4dDescriptor",
        "setExceptionsEnabled"
      })
  void leavesSettersAndQueriesAlone(String function) {
    assertThat(CudaCalls.libraryHandlerOf(function)).isNull();
  }
}
