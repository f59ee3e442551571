package dev.gpuagent.it.frameworks;

import ai.rapids.cudf.NvtxColor;
import ai.rapids.cudf.NvtxRange;
import ai.rapids.cudf.NvtxUniqueRange;
import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.natives.Stage;
import dev.gpuagent.it.programs.binding.OpenCl;

/** cuDF's ranges need no GPU, so the work in them is JOCL's. */
public final class CudfRanges {
  private final OpenCl cl = OpenCl.open();
  private final Object queue = cl.queue(0);
  private final Object add = cl.kernel("add", cl.buffer(64), 1);

  public static void main(String[] arguments) {
    CudfRanges program = new CudfRanges();
    new NvtxRange("set-up", NvtxColor.RED).close();
    Stage.awaitStart();
    try (NvtxRange scan = new NvtxRange("scan", NvtxColor.GREEN)) {
      program.launch(1);
      try (GpuRange batch = GpuRange.open("batch");
          NvtxRange decode = new NvtxRange("decode", NvtxColor.BLUE)) {
        program.launch(2);
      }
    }
    try (NvtxUniqueRange shuffle = new NvtxUniqueRange("shuffle", NvtxColor.CYAN)) {
      program.launch(4);
    }
    program.launch(8);
  }

  private void launch(int count) {
    for (int i = 0; i < count; i++) {
      cl.launch(queue, add, 64);
    }
    cl.finish(queue);
  }
}
