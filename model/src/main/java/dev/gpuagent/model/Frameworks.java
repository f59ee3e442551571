package dev.gpuagent.model;

import java.util.List;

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

  private Frameworks() {}
}
