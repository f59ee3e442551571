package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.natives.Signature;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;

/** CUPTI's callbacks, which cuda_calls.c takes: the CUDA half of the native door. */
final class Callbacks {
  private static final int DRIVER = 1;
  private static final int RUNTIME = 2;

  /** What CUPTI adds to the name that a program writes. */
  private static final Pattern VARIANT = Pattern.compile("(_v\\d+|_ptsz|_ptds)+$");

  private final CuptiProcess cupti;
  private final List<Integer> enabled = new ArrayList<>();

  Callbacks(CuptiProcess cupti) {
    this.cupti = cupti;
  }

  /** Turns on those for whose function and shape the test holds. */
  void enable(BiPredicate<String, Signature> wanted) throws CuptiUnavailable {
    flushWith(cupti.address("cuptiActivityFlushAll"));
    for (int domain = DRIVER; domain <= RUNTIME; domain++) {
      for (Map.Entry<Integer, String> callback : cupti.callbackNames(domain).entrySet()) {
        int number = (domain - DRIVER) * Signature.CALLBACK_IDS + callback.getKey();
        String function = VARIANT.matcher(callback.getValue()).replaceFirst("");
        if (wanted.test(function, new Signature(Signature.OPENCL_IDS + number, 0, 0))) {
          cupti.check(turn(1, number));
          enabled.add(number);
        }
      }
    }
  }

  void disable() {
    enabled.forEach(number -> turn(0, number));
  }

  private int turn(int on, int number) {
    return Cupti.cuptiEnableCallback(
        on,
        cupti.subscriber(),
        DRIVER + number / Signature.CALLBACK_IDS,
        number % Signature.CALLBACK_IDS);
  }

  private static native void flushWith(long function);
}
