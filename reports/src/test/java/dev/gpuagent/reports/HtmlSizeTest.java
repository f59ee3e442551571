package dev.gpuagent.reports;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.analysis.findings.IdleTime;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.SiteRules;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HtmlSizeTest {
  private static final int PATHS = 20_000;

  @Test
  void aMillionLaunchesFromManyDeepStacksFitInFiveMegabytes() throws IOException {
    Profile profile = millionLaunches();

    String html = Printed.by(out -> HtmlReport.write(profile, out));

    assertThat(html.length()).isLessThan(5_000_000);
    assertThat(html).contains("This page shows", "The slightest stacks");
    JsonObject data = HtmlData.of(profile);
    assertThat(data.getAsJsonObject("attributed").get("count").getAsLong()).isEqualTo(1_000_000);
    long inRows = 0;
    for (JsonElement site : data.getAsJsonArray("sites")) {
      inRows += site.getAsJsonObject().get("gpu_ns").getAsLong();
    }
    assertThat(
            data.getAsJsonArray("stacks").asList().stream()
                .mapToLong(stack -> stack.getAsJsonArray().get(3).getAsLong())
                .sum())
        .as("stacks that are left out keep their weight")
        .isEqualTo(inRows);
    assertThat(data.getAsJsonObject("lengths").get("sites").getAsInt())
        .isEqualTo(profile.sites().size())
        .isGreaterThan(data.getAsJsonArray("sites").size());
  }

  @Test
  void causesOfIdleTimeThatAreLeftOutKeepTheirWeight() {
    Profile profile =
        new Script()
            .repeat(900, (script, line) -> script.launch(line, "k", Script.US).javaCode(Script.MS))
            .profile();

    JsonObject data = HtmlData.of(profile);

    int listed = data.getAsJsonArray("idle").size();
    assertThat(data.get("notes").toString())
        .contains(listed + " of " + profile.idle().size() + " causes of idle time");
    long inRows = 0;
    long inAll = 0;
    for (JsonElement stack : data.getAsJsonArray("idle_stacks")) {
      long ns = stack.getAsJsonArray().get(3).getAsLong();
      inRows += stack.getAsJsonArray().get(0).isJsonNull() ? 0 : ns;
      inAll += ns;
    }
    assertThat(inAll).isEqualTo(profile.idleNs());
    assertThat(inRows)
        .isEqualTo(profile.idle().stream().limit(listed).mapToLong(IdleTime::nanoseconds).sum());
  }

  private static Profile millionLaunches() {
    List<CallPath> paths = IntStream.range(0, PATHS).mapToObj(HtmlSizeTest::deepPath).toList();
    List<String> kernels =
        IntStream.range(0, 5).mapToObj(i -> "kernel" + i + "<float>".repeat(40)).toList();
    Script script = new Script().withPaths(paths::get);
    Analysis analysis = new Analysis(SiteRules.DEFAULT);
    PartSink part = analysis.begin(script.process);
    for (int i = 0; i < 1_000_000; i++) {
      script.launch(i % PATHS, kernels.get(i % 5), 30_000 + i % 977);
      script.events.forEach(part::accept);
      script.events.clear();
    }
    part.end(true);
    return analysis.result();
  }

  private static CallPath deepPath(int number) {
    return new CallPath(
        IntStream.range(0, 20)
            .mapToObj(
                depth ->
                    new Frame(
                        "com.acme.pipeline.Layer.step" + depth,
                        "Layer.java",
                        1 + (depth == 0 ? number % 5000 : number),
                        Frame.Origin.APPLICATION))
            .toList());
  }
}
