package dev.gpuagent.trace.report;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import dev.gpuagent.trace.analysis.Profile;
import dev.gpuagent.trace.analysis.SiteRow;
import dev.gpuagent.trace.analysis.Totals;
import dev.gpuagent.trace.model.CallPath;
import dev.gpuagent.trace.model.Frame;
import dev.gpuagent.trace.model.Text;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** A gzipped profile.proto, with every weight as a sample type and kernels as leaves. */
public final class PprofReport {
  // The fields of the message Profile.
  private static final int SAMPLE_TYPE = 1;
  private static final int SAMPLE = 2;
  private static final int MAPPING = 3;
  private static final int LOCATION = 4;
  private static final int FUNCTION = 5;
  private static final int STRING_TABLE = 6;
  private static final int COMMENT = 13;
  private static final int DEFAULT_SAMPLE_TYPE = 14;
  private static final long MAPPING_ID = 1;

  private final OutputStream out;
  private final Map<String, Long> strings = new LinkedHashMap<>(Map.of("", 0L));
  private final Map<List<String>, Long> functions = new HashMap<>();
  private final Map<Frame, Long> locations = new HashMap<>();

  private PprofReport(OutputStream out) {
    this.out = out;
  }

  /** Leaves {@code out} open. */
  public static void write(Profile profile, Weight shownFirst, OutputStream out)
      throws IOException {
    GZIPOutputStream gzip = new GZIPOutputStream(out);
    new PprofReport(gzip).profile(profile, shownFirst);
    gzip.finish();
  }

  private void profile(Profile profile, Weight shownFirst) throws IOException {
    List<Weight> weights =
        Arrays.stream(Weight.values())
            .filter(weight -> weight != Weight.ENERGY || profile.hasEnergy())
            .toList();
    for (Weight weight : weights) {
      emit(SAMPLE_TYPE, message(number(string(weight.title)), number(string(weight.unit))));
    }
    emit(DEFAULT_SAMPLE_TYPE, number(string(shownFirst.title)));
    // Id, start, limit, offset, file, build id; then "has functions, files and lines", without
    // which pprof looks for a binary.
    emit(MAPPING, numbers(MAPPING_ID, 0, 0, 0, 0, 0, 1, 1, 1));
    for (SiteRow row : profile.sites()) {
      for (Map.Entry<CallPath, Totals> stack : row.stacks().entrySet()) {
        Field.Builder values = Field.newBuilder();
        weights.forEach(weight -> values.addVarint(weight.of(stack.getValue())));
        emit(SAMPLE, message(stack(row, stack.getKey()), values.build()));
      }
    }
    for (String caveat : Prose.caveats(profile)) {
      emit(COMMENT, number(string(caveat)));
    }
    for (String text : strings.keySet()) {
      emit(STRING_TABLE, bytes(ByteString.copyFromUtf8(text)));
    }
  }

  private Field stack(SiteRow row, CallPath path) throws IOException {
    Field.Builder ids = Field.newBuilder().addVarint(location(label(row.key().name())));
    for (Frame frame : path.frames()) {
      ids.addVarint(location(frame));
    }
    if (path.frames().isEmpty()) {
      ids.addVarint(location(label(Prose.site(row.key().site()))));
    }
    return ids.build();
  }

  private static Frame label(String name) {
    return new Frame(name, null, 0, Frame.Origin.PLATFORM);
  }

  private long location(Frame frame) throws IOException {
    Long id = locations.get(frame);
    if (id == null) {
      id = locations.size() + 1L;
      locations.put(frame, id);
      Field line = numbers(function(frame), frame.line());
      emit(LOCATION, message(number(id), number(MAPPING_ID), number(0), line));
    }
    return id;
  }

  private long function(Frame frame) throws IOException {
    String file = requireNonNullElse(frame.file(), "");
    List<String> key = List.of(frame.function(), file);
    Long id = functions.get(key);
    if (id == null) {
      id = functions.size() + 1L;
      functions.put(key, id);
      // Given a system name too, pprof would cut the template arguments off a kernel's name.
      emit(FUNCTION, numbers(id, string(frame.function()), 0, string(file)));
    }
    return id;
  }

  private long string(String text) {
    return strings.computeIfAbsent(Text.printable(text), unused -> (long) strings.size());
  }

  private void emit(int number, Field field) throws IOException {
    out.write(field.toByteString(number).toByteArray());
  }

  /** A message with these as its fields 1, 2 and so on. */
  private static Field message(Field... fields) {
    UnknownFieldSet.Builder message = UnknownFieldSet.newBuilder();
    for (int i = 0; i < fields.length; i++) {
      message.addField(i + 1, fields[i]);
    }
    return bytes(message.build().toByteString());
  }

  private static Field numbers(long... values) {
    return message(Arrays.stream(values).mapToObj(PprofReport::number).toArray(Field[]::new));
  }

  private static Field number(long value) {
    return Field.newBuilder().addVarint(value).build();
  }

  private static Field bytes(ByteString value) {
    return Field.newBuilder().addLengthDelimited(value).build();
  }
}
