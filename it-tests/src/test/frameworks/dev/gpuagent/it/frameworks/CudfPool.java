package dev.gpuagent.it.frameworks;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.Rmm;
import ai.rapids.cudf.RmmAllocationMode;
import java.util.ArrayList;
import java.util.List;

/** Keeps one of the two sums in each of 40 rounds. The argument is "pool" or "plain". */
public final class CudfPool {
  private static final int ROWS = 1 << 18;
  private static final List<ColumnVector> KEPT = new ArrayList<>();

  public static void main(String[] arguments) throws InterruptedException {
    int mode =
        arguments[0].equals("pool") ? RmmAllocationMode.POOL : RmmAllocationMode.CUDA_DEFAULT;
    // @pool
    Rmm.initialize(mode, null, 256 << 20);
    // @upload
    try (ColumnVector column = ColumnVector.fromInts(new int[ROWS])) {
      for (int i = 0; i < 40; i++) {
        // @kept
        KEPT.add(column.add(column));
        // @closed
        try (ColumnVector sum = column.add(column)) {
          sum.incRefCount().close();
        }
        holdByASlice();
        Thread.sleep(50);
      }
    }
  }

  private static void holdByASlice() {
    // @buffer
    DeviceMemoryBuffer whole = DeviceMemoryBuffer.allocate(3 << 20);
    try (DeviceMemoryBuffer slice = whole.slice(0, 1024);
        HostMemoryBuffer host = HostMemoryBuffer.allocate(1024, false)) {
      whole.close();
    }
  }
}
