package dev.gpuagent.it.service;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.gpuagent.it.frameworks.Framework;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.harness.Truth;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Runs a program that has OpenTelemetry's SDK itself. */
abstract class SdkRuns {
  private static final String SKIP = "skip=" + Kernels.class.getName();

  @TempDir Path folder;

  /** Of the spans that the program has made. */
  final List<String> traces = new ArrayList<>();

  final List<String> spans = new ArrayList<>();

  Launch program(String binding, String sampling, String option) {
    return Framework.SDK
        .launch(folder, binding, sampling)
        .onStandIn(Kernels.SCENARIO)
        .agent(SKIP, option);
  }

  Result run(Launch launch, String... methods) {
    try (Running program = launch.start().awaitOutput("ready")) {
      for (String method : methods) {
        Stream.of(program.ask(method).split(" "))
            .skip(1)
            .forEach(
                ids -> {
                  traces.add(ids.split("-")[0]);
                  spans.add(ids.split("-")[1]);
                });
      }
      return program.finish().succeeded();
    }
  }

  Report exact() {
    Report report = Report.in(folder).exact();
    new Truth(folder).assertEquals(report);
    return report;
  }

  Result report(Object... options) {
    return Command.gpuagent(
            folder, Stream.concat(Stream.of("report", Launch.TRACE), Stream.of(options)).toArray())
        .run();
  }

  JsonObject lookUp(String id) {
    return JsonParser.parseString(report("--id", id, "--format", "json").succeeded().out())
        .getAsJsonObject();
  }

  static long operations(JsonObject found) {
    assertThat(found.get("complete").getAsBoolean()).isTrue();
    return found.getAsJsonArray("sites").asList().stream()
        .mapToLong(row -> row.getAsJsonObject().get("count").getAsLong())
        .sum();
  }

  static Map<String, Long> ranges(Report report) {
    return report.groups().get("range").stream()
        .collect(toMap(Report.Group::name, Report.Group::count));
  }

  static Map<String, Long> instances(Report report) {
    return report.instances().stream()
        .collect(toMap(Report.Instances::range, Report.Instances::gpuNs));
  }
}
