package dev.gpuagent.it.natives;

import com.aparapi.Kernel;
import dev.gpuagent.api.GpuRange;

/** Two Kernel classes, whose kernels Aparapi names alike. */
public final class WithAparapi {
  static final class Add extends Kernel {
    final int[] data = new int[1];

    @Override
    public void run() {
      data[0] = data[0] + 1;
    }
  }

  static final class Twice extends Kernel {
    final int[] data = {1};

    @Override
    public void run() {
      data[0] = data[0] * 2;
    }
  }

  public static void main(String[] arguments) throws Exception {
    Add add = new Add();
    Twice twice = new Twice();
    add.compile(com.aparapi.device.Device.best());
    Stage.awaitStart();
    for (int i = 0; i < Stage.FIRST; i++) {
      // @first
      add.execute(1);
    }
    try (GpuRange range = GpuRange.open(Stage.RANGE)) {
      for (int i = 0; i < Stage.SECOND; i++) {
        // @second
        twice.execute(1);
      }
    }
    System.out.println("result " + (add.data[0] + Integer.numberOfTrailingZeros(twice.data[0])));
    System.exit(0);
  }
}
