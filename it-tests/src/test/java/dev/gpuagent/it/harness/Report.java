package dev.gpuagent.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import com.google.gson.TypeAdapter;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The output of {@code report --format json}. */
public record Report(
    boolean complete,
    long untimed,
    long dropped,
    long omitted,
    boolean estimated,
    List<Span> noTimeline,
    int processes,
    long wallNs,
    Bound bound,
    List<Device> devices,
    List<Site> sites,
    List<Finding> findings,
    List<Idle> idle,
    List<Missing> missing,
    List<Call> calls,
    List<Failure> failedCalls,
    List<Instances> instances,
    List<Memory> memory,
    List<Memory> rangeMemory,
    List<Share> peakMemory,
    List<Shortage> outOfMemory,
    Map<String, List<Group>> groups) {
  public record Bound(String by, double share, String kernel, String text, String command) {}

  public record Span(long fromNs, long toNs) {}

  public record Device(
      String name,
      String vendor,
      String uuid,
      long busyNs,
      long peakBytes,
      Double energyJ,
      Double idleJ,
      Double otherJ,
      String energySource,
      List<String> energyNotes) {}

  public record Site(
      String site,
      String kind,
      String name,
      String shortName,
      long count,
      long gpuNs,
      long bytes,
      Double energyJ,
      Double energyErrorJ,
      Long medianNs,
      Long p99Ns,
      Long delayMedianNs,
      String timing,
      long missing,
      long inferred,
      Double bytesPerS,
      Geometry launch) {}

  public record Geometry(
      List<Long> grid,
      List<Long> block,
      double share,
      Long registers,
      Long sharedBytes,
      Long localBytes,
      Double occupancy,
      String limiter,
      Double waves,
      Map<String, String> attributes) {}

  public record Finding(
      String rule,
      String site,
      long costNs,
      boolean upperBound,
      String evidence,
      String advice,
      List<String> frames,
      boolean minor) {}

  public record Idle(
      String cause,
      String site,
      String library,
      String nextSite,
      long idleNs,
      boolean startUp,
      List<String> frames) {}

  public record Instances(
      String range,
      long count,
      long gpuNs,
      Long medianNs,
      Long p99Ns,
      Long maxNs,
      Long waitNs,
      Long waitMaxNs,
      Long queuedMaxNs,
      Long maxBytes,
      Double energyJ,
      Double energyMaxJ,
      List<Instance> slowest) {}

  public record Instance(String id, long gpuNs, String from, String to) {}

  public record Memory(
      String site,
      String range,
      String device,
      String kind,
      long liveBytes,
      long liveCount,
      long peakBytes,
      boolean lowerBound,
      String pool) {}

  public record Share(String site, String kind, long bytes, long count, long ageNs) {}

  public record Shortage(
      String site,
      String range,
      String call,
      String error,
      Long askedBytes,
      long heldBytes,
      Long unseenBytes,
      Long othersBytes,
      List<Share> holders) {}

  public record Call(String call, long hostNs) {}

  public record Missing(String kind, String reason, long count) {}

  public record Failure(String site, String call, String error, long count) {}

  public record Group(String name, long count, long gpuNs, Double energyJ, boolean straggler) {}

  private static final class NullAsZero extends TypeAdapter<Long> {
    @Override
    public Long read(JsonReader in) throws IOException {
      JsonElement value = JsonParser.parseReader(in);
      return value.isJsonNull() ? 0 : value.getAsLong();
    }

    @Override
    public void write(JsonWriter out, Long value) throws IOException {
      out.value(value);
    }
  }

  /** Of the folder's {@link Launch#TRACE}, or with these arguments. */
  public static Report in(Path folder, Object... arguments) {
    Stream<Object> given =
        arguments.length == 0 ? Stream.of(Launch.TRACE) : Arrays.stream(arguments);
    String json =
        JarInThisJvm.output(folder, Stream.concat(Stream.of("report", "--format", "json"), given));
    return new GsonBuilder()
        // Time and bytes are null where nothing was timed, which adds nothing to a sum.
        .registerTypeAdapter(long.class, new NullAsZero())
        .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
        .create()
        .fromJson(json, Report.class);
  }

  /** Asserts that nothing is missing or omitted. */
  public Report whole() {
    assertThat(omitted).as("omitted").isZero();
    return exact();
  }

  /** Asserts that the totals lack nothing. */
  public Report exact() {
    assertThat(complete).as("complete").isTrue();
    assertThat(missing).isEmpty();
    assertThat(untimed + dropped).isZero();
    return this;
  }

  public long hostNs(String call) {
    return calls.stream().filter(row -> row.call.equals(call)).mapToLong(Call::hostNs).sum();
  }

  public long unrecorded() {
    return missing.stream()
        .filter(entry -> entry.kind.equals("unrecorded"))
        .mapToLong(Missing::count)
        .sum();
  }

  public List<Site> named(String name) {
    return sites.stream().filter(site -> site.name.equals(name)).toList();
  }

  public long count(String name) {
    return named(name).stream().mapToLong(Site::count).sum();
  }

  public long gpuNs(String name) {
    return named(name).stream().mapToLong(Site::gpuNs).sum();
  }

  /** The rows of the line that the program marks. */
  public List<Site> at(Class<?> program, String mark) {
    return at(Marks.line(program, mark));
  }

  public List<Site> at(String line) {
    return sites.stream().filter(site -> site.site != null && site.site.endsWith(line)).toList();
  }

  public long countAt(Class<?> program, String mark) {
    return at(program, mark).stream().mapToLong(Site::count).sum();
  }

  public List<Memory> memoryAt(String line) {
    return memory.stream().filter(row -> row.site != null && row.site.endsWith(line)).toList();
  }

  public List<Finding> findingsOf(String rule) {
    return findings.stream().filter(finding -> finding.rule.equals(rule)).toList();
  }
}
