package dev.gpuagent.agent.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.gpuagent.agent.options.BadOption;
import dev.gpuagent.agent.options.OptionParser;
import dev.gpuagent.agent.options.Options;
import dev.gpuagent.instrumentation.host.FileClaim;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.trace.perfetto.ChunkWriter;
import dev.gpuagent.trace.perfetto.Relocation;
import dev.gpuagent.trace.perfetto.TraceWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TraceFilesTest {
  private static final long START_NS =
      Instant.EPOCH.until(Instant.parse("2025-03-09T23:04:05Z"), ChronoUnit.NANOS);
  private static final ProcessInfo PROCESS =
      new ProcessInfo(1, 0, 42, "node7", "Main", "1", 0, START_NS, SiteRules.DEFAULT);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "%h/%p-%t.pftrace, node7/42-20250309-230405.pftrace",
    "100%%p %x $1, 100%p %x $1",
    "new/deep/, new/deep/gpuagent-42.pftrace",
    "., gpuagent-42.pftrace"
  })
  void expandsTheNameAndMakesItsFolders(String pattern, String name) throws Exception {
    files("file=" + pattern).open(0).close();
    assertThat(folder.resolve(name)).isRegularFile();
  }

  @Test
  void numbersItsPartsAndKeepsTheNewest() throws Exception {
    Options options = options("file=run.pftrace,keep=2");
    KeptFiles files =
        new KeptFiles(new TraceFiles(options, PROCESS), options, PROCESS, new KeptLog());
    for (int part = 0; part < 12; part++) {
      files.open(part).close();
      files.prune();
    }
    assertThat(folder.toFile().list()).containsOnly("run.10.pftrace", "run.11.pftrace");
  }

  @Test
  void aLaterRecordingOfThisJvmTakesAnotherName() throws Exception {
    for (int recording = 0; recording < 3; recording++) {
      files("file=run.pftrace").open(0).close();
    }
    assertThat(folder.toFile().list())
        .containsOnly("run.pftrace", "run-42.pftrace", "run-42-2.pftrace");
  }

  @Test
  void replacesTheTraceOfAnEarlierRun() throws Exception {
    Path old = folder.resolve("run.pftrace");
    try (ChunkWriter chunks = new ChunkWriter(Files.newOutputStream(old))) {
      new TraceWriter(chunks, PROCESS, Relocation.AS_RECORDED);
    }
    assertThat(old).isNotEmptyFile();
    files("file=run.pftrace").open(0).close();
    assertThat(old).isEmptyFile();
  }

  @ParameterizedTest
  @ValueSource(strings = {"notes", "\n", "\nnotes after an empty line"})
  void leavesAnyOtherFileAlone(String content) throws IOException {
    Path notes = Files.writeString(folder.resolve("notes.txt"), content);
    assertThatIOException()
        .isThrownBy(() -> files("file=notes.txt").open(0))
        .withMessage("it exists and is not a trace");
    assertThat(Files.readString(notes)).isEqualTo(content);
  }

  @ParameterizedTest
  @ValueSource(strings = {"link", "dangling link", "hard link", "folder", "text"})
  void passesOverWhatLiesAtANameOfItsOwnChoice(String kind) throws Exception {
    Path victim = Files.createFile(Files.createDirectory(folder.resolve("home")).resolve("empty"));
    for (String name :
        List.of("gpuagent-42.pftrace", "gpuagent-42-42.1.pftrace", "gpuagent-42-42.pftrace.tmp")) {
      Path planted = folder.resolve(name);
      switch (kind) {
        case "link" -> Files.createSymbolicLink(planted, victim);
        case "dangling link" -> Files.createSymbolicLink(planted, victim.resolveSibling("new"));
        case "hard link" -> Files.createLink(planted, victim);
        case "folder" -> Files.createDirectory(planted);
        default -> Files.writeString(planted, "text");
      }
    }
    TraceFiles files = files("file=gpuagent-%p.pftrace");
    for (int part = 0; part < 2; part++) {
      try (OutputStream out = files.open(part)) {
        out.write(1);
      }
    }
    files.replace(folder.resolve("gpuagent-42-42.pftrace"), new byte[] {2});

    assertThat(folder.resolve("gpuagent-42-42.pftrace")).hasBinaryContent(new byte[] {2});
    assertThat(folder.resolve("gpuagent-42-42.1-42.pftrace")).hasBinaryContent(new byte[] {1});
    assertThat(folder.toFile().list()).hasSize(6);
    assertThat(victim.getParent().toFile().listFiles())
        .singleElement()
        .matches(file -> file.length() == 0);
  }

  @Test
  void passesOverAnotherUsersFile() throws Exception {
    Path theirs = Files.createFile(folder.resolve("gpuagent-42.pftrace"));
    assumeThat(Files.getAttribute(theirs, "unix:uid"))
        .as("only root can give a file away")
        .isEqualTo(0);
    Files.setAttribute(theirs, "unix:uid", 4711);
    files("file=.").open(0).close();
    assertThat(folder.resolve("gpuagent-42-42.pftrace")).exists();
  }

  @Test
  void aClaimHoldsTheFileThatWasThereWhateverTakesItsName() throws Exception {
    Path name = Files.writeString(folder.resolve("name"), "claimed");
    try (FileClaim claim = FileClaim.of(name)) {
      assertThat(FileClaim.of(name)).isNull();
      Files.move(name, folder.resolve("moved"));
      Files.createSymbolicLink(name, Files.writeString(folder.resolve("victim"), "victim"));
      assertThat(claim.file()).hasContent("claimed");
    }
    assertThat(FileClaim.of(name)).isNull();
  }

  @Test
  void deletesTheTemporaryFileOfAKilledRun() throws Exception {
    Files.createFile(folder.resolve("run.pftrace.tmp"));
    files("file=run.pftrace").open(0).close();
    assertThat(folder.toFile().list()).containsOnly("run.pftrace");
  }

  private TraceFiles files(String list) throws BadOption {
    return new TraceFiles(options(list), PROCESS);
  }

  private Options options(String list) throws BadOption {
    return new OptionParser().read(list, folder.toString()).options();
  }
}
