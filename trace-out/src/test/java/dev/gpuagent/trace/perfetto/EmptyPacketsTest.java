package dev.gpuagent.trace.perfetto;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.model.SiteRules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmptyPacketsTest {
  @TempDir Path folder;

  @Test
  void theFirstIsRefused() throws IOException {
    Path file = folder.resolve("empty.pftrace");
    try (ChunkWriter chunks = new ChunkWriter(Files.newOutputStream(file))) {
      new TraceWriter(chunks, Script.process("alpha", 1), Relocation.AS_RECORDED);
      chunks.flush();
      chunks.add(new Proto());
    }
    assertThatThrownBy(
            () ->
                new TraceSet(List.of(file))
                    .read(new Analysis(SiteRules.DEFAULT)::begin, done -> {}))
        .hasMessageEndingWith("a packet is empty");
  }
}
