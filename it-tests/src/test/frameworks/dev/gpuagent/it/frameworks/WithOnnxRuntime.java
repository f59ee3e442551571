package dev.gpuagent.it.frameworks;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;

/**
 * Runs two models on ONNX Runtime's CUDA provider. Its arguments are THREADS and RUNS: worker n,
 * from 1, runs the short model n times RUNS times, and the long one RUNS times. It starts at a line
 * or the end of its input, so that a test can attach.
 */
public final class WithOnnxRuntime {
  public static void main(String[] arguments) throws Exception {
    int threads = Integer.parseInt(arguments[0]);
    int runs = Integer.parseInt(arguments[1]);
    OrtEnvironment environment = OrtEnvironment.getEnvironment();
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      options.addCUDA(0);
      try (OrtSession shorter = environment.createSession(Models.chain("Tanh"), options);
          OrtSession longer =
              environment.createSession(Models.chain("Sigmoid", "Sqrt", "Neg"), options);
          OnnxTensor input = OnnxTensor.createTensor(environment, Models.input())) {
        System.out.println("ready");
        System.in.read();
        List<FutureTask<String>> workers = new ArrayList<>();
        for (int n = 1; n <= threads; n++) {
          int shortRuns = n * runs;
          FutureTask<String> worker =
              new FutureTask<>(
                  () -> work(shorter, shortRuns, longer, runs, Map.of(Models.INPUT, input)));
          workers.add(worker);
          new Thread(worker, "worker " + n).start();
        }
        for (FutureTask<String> worker : workers) {
          System.out.println(worker.get());
        }
      }
    }
  }

  /** A real GPU gives 0.4621 and -0.7890. */
  private static String work(
      OrtSession shorter,
      int shortRuns,
      OrtSession longer,
      int longRuns,
      Map<String, OnnxTensor> inputs)
      throws OrtException {
    float first = Float.NaN;
    float second = Float.NaN;
    for (int i = 0; i < shortRuns; i++) {
      // @short
      first = firstOf(shorter.run(inputs));
    }
    for (int i = 0; i < longRuns; i++) {
      // @long
      second = firstOf(longer.run(inputs));
    }
    return "result " + first + " " + second;
  }

  private static float firstOf(OrtSession.Result result) throws OrtException {
    try (result) {
      return ((float[]) result.get(0).getValue())[0];
    }
  }
}
