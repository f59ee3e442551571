package dev.gpuagent.backends.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import dev.gpuagent.instrumentation.calls.Arguments;
import java.lang.reflect.Constructor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CudaCallsTest {
  private static final long STREAM = 77;

  @Test
  void readsTheBytesOfCopiesWhoseSizesDoNotComeLast() throws ReflectiveOperationException {
    try (Memory memory = new Memory(3 * Long.BYTES)) {
      memory.write(0, new long[] {8, 16, 32}, 0, 3);
      long sizes = Pointer.nativeValue(memory);

      assertThat(copyOf("cudaMemcpyBatchAsync", 1, 1, sizes, 3, 1, 1, 1, STREAM))
          .isEqualTo("copy 56");
      assertThat(copyOf("cuMemcpyBatchAsync", 1, 1, sizes, 2, 1, 1, 1, 999, STREAM))
          .isEqualTo("copy 24");
    }
    assertThat(copyOf("cudaMemcpyWithAttributesAsync", 1, 1, 40, 2, STREAM)).isEqualTo("copy 40");
    assertThat(copyOf("cudaMemcpyToSymbolAsync", 1, 1, 40, 999, 1, STREAM))
        .isEqualTo("host to device 40");
  }

  /** As the bridge fills them for a binding's method that takes only numbers. */
  private static Arguments argumentsOf(long... values) throws ReflectiveOperationException {
    long[] numbers = new long[values.length + 1];
    numbers[0] = (2L << values.length) - 1;
    System.arraycopy(values, 0, numbers, 1, values.length);
    Constructor<Arguments> maker =
        Arguments.class.getDeclaredConstructor(Object[].class, long[].class);
    maker.setAccessible(true);
    return maker.newInstance(new Object[numbers.length], numbers);
  }

  private static String copyOf(String function, long... numbers)
      throws ReflectiveOperationException {
    Submission copy = CudaCalls.functionOf(function).submission(argumentsOf(numbers), null);
    assertThat(copy.stream()).isEqualTo(STREAM);
    return copy.work().name() + " " + copy.work().bytes();
  }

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
