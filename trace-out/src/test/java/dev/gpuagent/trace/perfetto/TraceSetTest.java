package dev.gpuagent.trace.perfetto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.trace.Traces;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TraceSetTest {
  @TempDir Path folder;

  @Test
  void aFolderCountsEachTraceOnceAtAnyDepth() throws IOException {
    Path first = Traces.write(oneLaunch(1), folder.resolve("a.pftrace"));
    Traces.write(oneLaunch(2), Files.createDirectory(folder.resolve("deep")).resolve("b.PFTRACE"));
    Files.writeString(folder.resolve("stderr.log"), "not a trace");

    Profile profile = Traces.read(folder, first);

    assertThat(profile.processes()).isEqualTo(2);
    assertThat(profile.sites().get(0).totals().count()).isEqualTo(2);
  }

  @Test
  void aCopyOfATraceIsRefused() throws IOException {
    Files.copy(
        Traces.write(oneLaunch(1), folder.resolve("a.pftrace")), folder.resolve("b.pftrace"));

    assertThatThrownBy(() -> Traces.read(folder))
        .isInstanceOf(TraceException.class)
        .hasMessageContainingAll("a.pftrace", "b.pftrace", "same recording");
  }

  @Test
  void anEmptyFileAmongOthersIsSkippedAndNamed() throws IOException {
    Path good = Traces.write(oneLaunch(1), folder.resolve("a.pftrace"));
    Files.createFile(folder.resolve("killed.pftrace"));

    TraceSet traces = new TraceSet(List.of(folder));

    assertThat(traces.files()).containsExactly(good);
    assertThat(traces.skipped().get(0)).hasMessageContaining("killed.pftrace is empty");
    assertThat(Traces.read(folder).faults())
        .containsExactly("a file is empty, or cut before its first event");
  }

  @Test
  void theFilesOfOneRecordingMakeOneProcess() throws IOException {
    Script first = oneLaunch(1);
    Traces.write(first, folder.resolve("z.pftrace"));
    Traces.write(
        new Script(first.process.nextPart(first.nowNs()), Script.GPU).launch(1, "k", 1000),
        folder.resolve("a.pftrace"));

    Profile profile = Traces.read(folder);

    assertThat(profile.processes()).isEqualTo(1);
    assertThat(profile.gpuNs()).isEqualTo(2000);
  }

  @Test
  void onlyTheTracesOfOneHostAreOpenAtOnce() throws IOException {
    for (int pid = 0; pid < 6; pid++) {
      Traces.write(
          new Script(Script.process("host" + pid % 3, pid), Script.GPU)
              .repeat(200, (script, i) -> script.launch(1, "k", 1000)),
          folder.resolve(pid + ".pftrace"));
    }
    List<ReadBack> parts = new ArrayList<>();
    List<Long> openAtEachStart = new ArrayList<>();

    new TraceSet(List.of(folder))
        .read(
            process -> {
              parts.add(new ReadBack());
              openAtEachStart.add(parts.stream().filter(part -> part.complete == null).count());
              return parts.get(parts.size() - 1);
            },
            share -> {});

    assertThat(openAtEachStart).containsExactly(1L, 2L, 1L, 2L, 1L, 2L);
  }

  private static Script oneLaunch(int pid) {
    return new Script(Script.process("alpha", pid), Script.GPU).launch(1, "k", 1000);
  }
}
