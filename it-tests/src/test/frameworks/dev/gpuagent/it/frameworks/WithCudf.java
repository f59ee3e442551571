package dev.gpuagent.it.frameworks;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.NvtxColor;
import ai.rapids.cudf.NvtxRange;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.gpuagent.it.natives.Stage;
import java.util.stream.IntStream;

/** A small cuDF job, which needs a real GPU. The argument is how often it runs. */
public final class WithCudf {
  private static final int ROWS = 1_000_000;

  public static void main(String[] arguments) {
    int[] numbers = IntStream.range(0, ROWS).map(row -> row * 31 % 1000).toArray();
    ColumnVector.fromInts(1).close();
    Stage.awaitStart();
    long total = 0;
    for (int i = Integer.parseInt(arguments[0]); i > 0; i--) {
      try (NvtxRange range = new NvtxRange("job", NvtxColor.GREEN)) {
        total = job(numbers);
      }
    }
    System.out.println("result " + total);
  }

  private static long job(int[] numbers) {
    try (
    // @upload
    ColumnVector column = ColumnVector.fromInts(numbers);
        // @add
        ColumnVector doubled = column.add(column);
        Table table = new Table(doubled);
        // @sort
        Table sorted = table.orderBy(OrderByArg.asc(0));
        // @sum
        Scalar sum = sorted.getColumn(0).sum()) {
      return sum.getInt();
    }
  }
}
