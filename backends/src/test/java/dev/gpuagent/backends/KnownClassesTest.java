package dev.gpuagent.backends;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.backends.cuda.CudaApi;
import dev.gpuagent.backends.opencl.OpenClApi;
import dev.gpuagent.instrumentation.Binding;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KnownClassesTest {
  private final KnownClasses known = new KnownClasses(List.of(new OpenClApi(), new CudaApi()));

  @ParameterizedTest
  @CsvSource({
    "org/jocl/CL, true",
    "jcuda/jnpp/JNpp, true",
    "org/lwjgl/opengl/GL11, true",
    "org/jocl/blast/CLBlast, false",
    "com/aparapi/internal/jni/KernelRunnerJNI, false",
    "com/acme/Engine, false"
  })
  void onlyTheNativeMethodsOfAWholeBindingNeedNoNativeInterception(String name, boolean seen) {
    assertThat(known.isOfBinding(name)).isEqualTo(seen);
  }

  @ParameterizedTest
  @CsvSource({
    "org.jocl, true",
    "org.jocl.blast, true",
    "org.lwjgl.system, true",
    "jcuda, true",
    "jcuda.jcusolver, true",
    "dev.gpuagent.api, true",
    "org.jocl.samples, false",
    "jcuda.driver.samples, false",
    "com.aparapi, false"
  })
  void aBindingsSamplesAreNotTheBinding(String name, boolean isBinding) {
    assertThat(known.isBindingPackage(name)).isEqualTo(isBinding);
  }

  @Test
  void knowsTheFrameworksAndLibrariesOfEveryApi() {
    assertThat(known.frameworkOf("com/jogamp/opencl/CLContext")).isEqualTo("JogAmp");
    assertThat(known.frameworkOf("org/bytedeco/cuda/global/cudart")).isEqualTo("JavaCPP");
    assertThat(known.frameworkOf("org/bytedeco/ffmpeg/global/avcodec")).isNull();
    assertThat(known.driverFiles().split(" "))
        .contains("libOpenCL", "libcuda.so")
        .doesNotContain("liblwjgl");
    assertThat(known.ownFiles().split(" ")).contains("libOpenCL", "libJOCL_", "libJCu", "liblwjgl");
  }

  @Test
  void knowsOnlyTheApisThatItIsGiven() {
    KnownClasses openClAlone = new KnownClasses(List.of(new OpenClApi()));

    assertThat(known.bindingOf("jcuda/driver/JCudaDriver"))
        .extracting(Binding::name)
        .isEqualTo("JCuda");
    assertThat(openClAlone.bindingOf("jcuda/driver/JCudaDriver")).isNull();
    assertThat(openClAlone.isOfBinding("jcuda/driver/JCudaDriver")).isFalse();
  }
}
