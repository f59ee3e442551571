package dev.gpuagent.model;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Libraries that use a GPU for a program. */
public final class Frameworks {
  /** Never the program's own code, even where one jar holds them and the program. */
  public static final List<String> PACKAGES =
      List.of(
          "com.aparapi.",
          "com.amd.aparapi.",
          "uk.ac.manchester.tornado.",
          "org.bytedeco.",
          "org.nd4j.",
          "org.deeplearning4j.",
          "org.tensorflow.",
          "ai.djl.",
          "ai.onnxruntime.",
          "ai.rapids.",
          "com.nvidia.cuvs.",
          "com.nvidia.spark.rapids.",
          "org.apache.lucene.",
          "de.kherud.llama.",
          "net.ladenthin.llama.",
          "org.argeo.jjml.",
          "us.ihmc.llamacpp.");

  private static final String CUDF = "cuDF";

  /** These keep the memory that a program releases, and ask the driver only when they need more. */
  private static final Map<String, String> POOLS =
      Map.of(
          "ai.onnxruntime.", "ONNX Runtime",
          "ai.djl.pytorch.", "PyTorch",
          "org.bytedeco.pytorch.", "PyTorch",
          "org.tensorflow.", "TensorFlow",
          "ai.rapids.cudf.", CUDF);

  /** These free a buffer when the garbage collector has found its object. */
  private static final Map<String, String> COLLECTORS =
      Map.of("org.bytedeco.", "JavaCPP", "org.nd4j.", "ND4J", "ai.rapids.cudf.", CUDF);

  /** What a program allocates with JavaCPP's plain bindings, it must free itself. */
  private static final List<String> PLAIN_BINDINGS =
      List.of("org.bytedeco.cuda.", "org.bytedeco.opencl.");

  private Frameworks() {}

  /** The one that may have a pool, if a stack goes through any. */
  public static @Nullable String poolIn(CallPath path) {
    return find(POOLS, path);
  }

  /** The one whose pool a stack's memory is. cuDF has one only if buffers were seen in it. */
  public static @Nullable String poolOf(Holder stack, Collection<Holder> all) {
    String pool = stack.kind() == MemoryKind.POOLED ? null : poolIn(stack.path());
    return CUDF.equals(pool) && all.stream().noneMatch(each -> each.kind() == MemoryKind.POOLED)
        ? null
        : pool;
  }

  public static @Nullable String collectorIn(CallPath path) {
    return find(COLLECTORS, path);
  }

  private static @Nullable String find(Map<String, String> byPrefix, CallPath path) {
    return path.frames().stream()
        .map(Frame::function)
        .filter(function -> PLAIN_BINDINGS.stream().noneMatch(function::startsWith))
        .flatMap(function -> byPrefix.keySet().stream().filter(function::startsWith))
        .map(byPrefix::get)
        .findFirst()
        .orElse(null);
  }
}
