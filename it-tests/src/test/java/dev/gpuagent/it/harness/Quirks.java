package dev.gpuagent.it.harness;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** The layer of quirks.c, and its counts. */
public record Quirks(long events, long queues, long waits, long earlyReleases) {
  private static final Path LAYER = Project.TARGET.resolve("libquirks.so");

  static {
    new Command(
            Project.ROOT,
            "gcc",
            "-O2",
            "-shared",
            "-fPIC",
            "it-tests/src/test/c/quirks.c",
            "-o",
            LAYER)
        .run()
        .succeeded();
  }

  public static Launch under(Launch launch, String quirk) {
    return launch
        .environment("OPENCL_LAYERS", LAYER)
        .environment("QUIRK", quirk)
        .environment("QUIRK_COUNTS", "counts.bin");
  }

  public static Quirks in(Path folder) throws IOException {
    LongBuffer counts =
        ByteBuffer.wrap(Files.readAllBytes(folder.resolve("counts.bin")))
            .order(ByteOrder.nativeOrder())
            .asLongBuffer();
    return new Quirks(counts.get(), counts.get(), counts.get(), counts.get());
  }
}
