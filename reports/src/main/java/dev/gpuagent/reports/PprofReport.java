package dev.gpuagent.reports;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.analysis.Profile;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.Text;
import dev.gpuagent.reports.proto.Pprof;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** A gzipped profile.proto, with every weight as a sample type and kernels as leaves. */
public final class PprofReport {
  private static final long MAPPING_ID = 1;

  private final Pprof.Profile.Builder pprof = Pprof.Profile.newBuilder().addStringTable("");
  private final Map<String, Long> strings = new HashMap<>(Map.of("", 0L));
  private final Map<List<Long>, Long> functions = new HashMap<>();
  private final Map<Frame, Long> locations = new HashMap<>();

  private PprofReport() {}

  /** Leaves {@code out} open. */
  public static void write(Profile profile, Weight shownFirst, OutputStream out)
      throws IOException {
    GZIPOutputStream gzip = new GZIPOutputStream(out);
    new PprofReport().build(profile, shownFirst).writeTo(gzip);
    gzip.finish();
  }

  private Pprof.Profile build(Profile profile, Weight shownFirst) {
    List<Weight> weights =
        Arrays.stream(Weight.values())
            .filter(shownFirst::goesWith)
            .filter(weight -> weight != Weight.ENERGY || profile.hasEnergy())
            .toList();
    for (Weight weight : weights) {
      pprof.addSampleTypeBuilder().setType(string(weight.title)).setUnit(string(weight.unit));
    }
    pprof.setDefaultSampleType(string(shownFirst.title));
    // Without these, pprof looks for a binary.
    pprof.addMapping(
        Pprof.Mapping.newBuilder()
            .setId(MAPPING_ID)
            .setHasFunctions(true)
            .setHasFilenames(true)
            .setHasLineNumbers(true));
    for (WeighedStack stack : WeighedStack.of(profile, shownFirst)) {
      Pprof.Sample.Builder sample =
          pprof.addSampleBuilder().addLocationId(location(label(stack.leaf())));
      stack.path().frames().forEach(frame -> sample.addLocationId(location(frame)));
      if (stack.path().frames().isEmpty()) {
        sample.addLocationId(location(label(stack.stackless())));
      }
      weights.forEach(weight -> sample.addValue(stack.weights().applyAsLong(weight)));
    }
    Caveats.incomplete("The figures", profile).ifPresent(why -> pprof.addComment(string(why)));
    Caveats.of(profile, false).forEach(caveat -> pprof.addComment(string(caveat)));
    return pprof.build();
  }

  private static Frame label(String name) {
    return new Frame(name, null, 0, Frame.Origin.PLATFORM);
  }

  private long location(Frame frame) {
    if (locations.putIfAbsent(frame, locations.size() + 1L) == null) {
      Pprof.Location.Builder location = pprof.addLocationBuilder().setId(locations.size());
      location
          .setMappingId(MAPPING_ID)
          .addLineBuilder()
          .setFunctionId(function(frame))
          .setLine(frame.line());
    }
    return requireNonNull(locations.get(frame));
  }

  /** Given a system name too, pprof would cut the template arguments off a kernel's name. */
  private long function(Frame frame) {
    List<Long> names =
        List.of(string(frame.function()), string(requireNonNullElse(frame.file(), "")));
    if (functions.putIfAbsent(names, functions.size() + 1L) == null) {
      pprof
          .addFunctionBuilder()
          .setId(functions.size())
          .setName(names.get(0))
          .setFilename(names.get(1));
    }
    return requireNonNull(functions.get(names));
  }

  private long string(String text) {
    return strings.computeIfAbsent(
        Text.printable(text),
        printable -> pprof.addStringTable(printable).getStringTableCount() - 1L);
  }
}
