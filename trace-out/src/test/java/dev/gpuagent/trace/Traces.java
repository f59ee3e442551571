package dev.gpuagent.trace;

import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.trace.merge.Merger;
import dev.gpuagent.trace.perfetto.ChunkWriter;
import dev.gpuagent.trace.perfetto.Relocation;
import dev.gpuagent.trace.perfetto.TraceSet;
import dev.gpuagent.trace.perfetto.TraceWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Scripts to files, and files to profiles. */
public final class Traces {
  private Traces() {}

  public static Profile read(Path... files) throws IOException {
    Analysis analysis = new Analysis(SiteRules.DEFAULT);
    new TraceSet(List.of(files)).read(analysis::begin, share -> {});
    return analysis.result();
  }

  public static Path merge(Path merged, Path... inputs) throws IOException {
    try (ChunkWriter chunks = new ChunkWriter(Files.newOutputStream(merged))) {
      Analysis analysis = new Analysis(SiteRules.DEFAULT);
      Merger merger = new Merger(chunks, analysis::begin);
      new TraceSet(List.of(inputs)).read(merger, share -> {});
      merger.appendEnergy(analysis.charges());
    }
    return merged;
  }

  public static Path write(Script script, Path file) throws IOException {
    return write(file, script.process, script.events, 50);
  }

  public static Path write(Path file, ProcessInfo process, List<Event> events, int eventsPerChunk)
      throws IOException {
    try (ChunkWriter chunks = new ChunkWriter(Files.newOutputStream(file))) {
      TraceWriter writer = new TraceWriter(chunks, process, Relocation.AS_RECORDED);
      for (int i = 0; i < events.size(); i++) {
        if (i % eventsPerChunk == 0) {
          chunks.flush();
        }
        writer.write(events.get(i));
      }
      writer.end(true);
    }
    return file;
  }
}
