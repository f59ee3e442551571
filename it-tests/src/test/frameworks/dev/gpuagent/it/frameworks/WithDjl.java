package dev.gpuagent.it.frameworks;

import ai.djl.Model;
import ai.djl.inference.Predictor;
import ai.djl.ndarray.NDList;
import ai.djl.translate.NoBatchifyTranslator;
import ai.djl.translate.TranslateException;
import ai.djl.translate.TranslatorContext;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;

/** Does what {@link WithOnnxRuntime} does, through DJL, which finds the GPU itself. */
public final class WithDjl {
  public static void main(String[] arguments) throws Exception {
    // Otherwise DJL reports its use over the network, however this program was started.
    System.setProperty("ai.djl.offline", "true");
    System.setProperty("OPT_OUT_TRACKING", "true");
    int threads = Integer.parseInt(arguments[0]);
    int runs = Integer.parseInt(arguments[1]);
    try (Model shorter = Model.newInstance("short");
        Model longer = Model.newInstance("long")) {
      // Unless it is given a map of options, DJL leaves a model on the CPU.
      shorter.load(new ByteArrayInputStream(Models.chain("Tanh")), Map.of());
      longer.load(new ByteArrayInputStream(Models.chain("Sigmoid", "Sqrt", "Neg")), Map.of());
      System.out.println("ready");
      System.in.read();
      List<FutureTask<String>> workers = new ArrayList<>();
      for (int n = 1; n <= threads; n++) {
        int shortRuns = n * runs;
        FutureTask<String> worker = new FutureTask<>(() -> work(shorter, shortRuns, longer, runs));
        workers.add(worker);
        new Thread(worker, "worker " + n).start();
      }
      for (FutureTask<String> worker : workers) {
        System.out.println(worker.get());
      }
    }
  }

  private static String work(Model shorter, int shortRuns, Model longer, int longRuns)
      throws TranslateException {
    float first = Float.NaN;
    float second = Float.NaN;
    try (Predictor<float[], Float> one = shorter.newPredictor(new FirstValue());
        Predictor<float[], Float> other = longer.newPredictor(new FirstValue())) {
      for (int i = 0; i < shortRuns; i++) {
        // @short
        first = one.predict(Models.input());
      }
      for (int i = 0; i < longRuns; i++) {
        // @long
        second = other.predict(Models.input());
      }
    }
    return "result " + first + " " + second;
  }

  private static final class FirstValue implements NoBatchifyTranslator<float[], Float> {
    @Override
    public NDList processInput(TranslatorContext context, float[] input) {
      return new NDList(context.getNDManager().create(input));
    }

    @Override
    public Float processOutput(TranslatorContext context, NDList output) {
      return output.get(0).toFloatArray()[0];
    }
  }
}
