package dev.gpuagent.it.frameworks;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.util.Collections;
import java.util.Map;

/** Prints the mean time of a model's run, with no warm-up. Arguments: its kernels, and the runs. */
public final class ModelRuns {
  public static void main(String[] arguments) throws OrtException {
    byte[] model =
        Models.chain(
            Collections.nCopies(Integer.parseInt(arguments[0]), "Tanh").toArray(String[]::new));
    int runs = Integer.parseInt(arguments[1]);
    OrtEnvironment environment = OrtEnvironment.getEnvironment();
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      options.addCUDA(0);
      try (OrtSession session = environment.createSession(model, options);
          OnnxTensor input = OnnxTensor.createTensor(environment, Models.input())) {
        long startNs = System.nanoTime();
        for (int i = 0; i < runs; i++) {
          session.run(Map.of(Models.INPUT, input)).close();
        }
        System.out.println("ms " + (System.nanoTime() - startNs) / 1e6 / runs);
      }
    }
  }
}
