package dev.gpuagent.trace.perfetto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.model.Event;
import dev.gpuagent.reports.TextReport;
import dev.gpuagent.trace.Traces;
import dev.gpuagent.trace.proto.Perfetto.InternedData;
import dev.gpuagent.trace.proto.Perfetto.InternedText;
import dev.gpuagent.trace.proto.Perfetto.Packet;
import dev.gpuagent.trace.proto.Perfetto.Trace;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DamagedTraceTest {
  private static final int EVENTS_PER_CHUNK = 4;

  private final List<Event> events = RandomEvents.list(1, 3 * EVENTS_PER_CHUNK, 10);
  private Path file;
  private byte[] whole;

  @BeforeEach
  void writeTrace(@TempDir Path folder) throws IOException {
    file = folder.resolve("t.pftrace");
    whole =
        Files.readAllBytes(Traces.write(file, Script.process("a", 1), events, EVENTS_PER_CHUNK));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 4096})
  void aCutFileIsReadUpToItsLastWholeChunk(int zerosAfterCut) throws IOException {
    List<Integer> chunkEnds = chunkEnds();
    for (int cut = 1; cut < whole.length; cut++) {
      if (zerosAfterCut > 0 && whole[cut] == 0) {
        continue;
      }
      Files.write(file, Arrays.copyOf(Arrays.copyOf(whole, cut), cut + zerosAfterCut));
      int length = cut;
      int wholeChunks = (int) chunkEnds.stream().filter(end -> end <= length).count();
      if (wholeChunks == 0) {
        assertRejected("cut off before its first event");
      } else {
        ReadBack read = ReadBack.of(file);
        assertThat(read.complete).as("cut at %d", cut).isFalse();
        assertThat(read.lacks).containsExactly("a trace is cut, or still being written");
        assertThat(read.events).isEqualTo(events.subList(0, (wholeChunks - 1) * EVENTS_PER_CHUNK));
      }
    }
  }

  @Test
  void aChangedByteNeverPassesAsOtherEvents() throws IOException {
    Random random = new Random(2);
    int rejected = 0;
    for (int position = 0; position < whole.length; position++) {
      byte[] changed = whole.clone();
      changed[position] ^= (byte) (1 + random.nextInt(255));
      Files.write(file, changed);
      try {
        ReadBack read = ReadBack.of(file);
        assertThat(read.events)
            .isEqualTo(read.complete ? events : events.subList(0, read.events.size()));
      } catch (TraceException expected) {
        rejected++;
      }
    }
    assertThat(rejected).isGreaterThan(whole.length * 9 / 10);
  }

  @Test
  void nonsenseWithAValidChecksumIsAnalysedOrRejected() throws IOException {
    ByteArrayOutputStream packets = new ByteArrayOutputStream();
    try (ChunkReader chunks = new ChunkReader(new ByteArrayInputStream(whole))) {
      for (byte[] chunk = chunks.next(); chunk != null; chunk = chunks.next()) {
        packets.write(chunk);
      }
    }
    Random random = new Random(3);
    int rejected = 0;
    for (int round = 0; round < 1500; round++) {
      byte[] changed = packets.toByteArray();
      changed[random.nextInt(changed.length)] = (byte) random.nextInt();
      Files.write(file, chunk(changed));
      try {
        TextReport.full(Traces.read(file), null, new PrintWriter(new StringWriter()));
      } catch (TraceException expected) {
        rejected++;
      }
    }
    assertThat(rejected).isBetween(100, 1400);
  }

  @Test
  void filesThatAreNoTraceAreNamed() throws IOException {
    Files.write(file, new byte[0]);
    assertRejected("is empty");
    Files.writeString(file, "{\"traceEvents\": []}");
    assertRejected("is not a gpuagent trace");
    Files.write(file, chunk(framed(Packet.newBuilder().setTimestamp(1))));
    assertRejected("is not a gpuagent trace");
    Files.delete(file);
    assertRejected("no such file");
  }

  @Test
  void aChunkThatInflatesWithoutEndIsRejected() throws IOException {
    afterHeader(chunk(new byte[40 << 20]));

    assertRejected("a chunk is too long");
  }

  @Test
  void chunksThatInternWithoutEndAreRejected() throws IOException {
    ByteArrayOutputStream chunks = new ByteArrayOutputStream();
    for (int id = 1; id < 40; id++) {
      InternedText.Builder entry =
          InternedText.newBuilder().setIid(id).setText(ByteString.copyFrom(new byte[1 << 20]));
      chunks.write(
          chunk(
              framed(
                  Packet.newBuilder()
                      .setSequenceId(1)
                      .setInternedData(InternedData.newBuilder().addEventNames(entry)))));
    }
    afterHeader(chunks.toByteArray());

    assertRejected("too much is interned");
  }

  private void afterHeader(byte[] rest) throws IOException {
    Files.write(file, Arrays.copyOf(whole, chunkEnds().get(0)));
    Files.write(file, rest, StandardOpenOption.APPEND);
  }

  private void assertRejected(String reason) {
    assertThatThrownBy(() -> ReadBack.of(file))
        .isInstanceOf(TraceException.class)
        .hasMessageContainingAll(file.toString(), reason);
  }

  private List<Integer> chunkEnds() throws IOException {
    List<Integer> ends = new ArrayList<>();
    try (ChunkReader chunks = new ChunkReader(new ByteArrayInputStream(whole))) {
      while (chunks.next() != null) {
        ends.add((int) chunks.bytesRead());
      }
    }
    return ends;
  }

  private static byte[] chunk(byte[] packets) throws IOException {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (OutputStream zlib = new DeflaterOutputStream(compressed)) {
      zlib.write(packets);
    }
    return framed(
        Packet.newBuilder().setCompressedPackets(ByteString.copyFrom(compressed.toByteArray())));
  }

  private static byte[] framed(Packet.Builder packet) {
    return Trace.newBuilder().addPacket(packet).build().toByteArray();
  }
}
