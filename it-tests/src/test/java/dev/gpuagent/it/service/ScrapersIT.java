package dev.gpuagent.it.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Running;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the exporters take of the program stays bounded, and a stop gives it back. */
class ScrapersIT {
  private static final String REQUEST = "GET /metrics HTTP/1.1\r\nHost: here\r\n\r\n";
  private static final String SERIES = "gpuagent_operations_total{";

  @TempDir Path folder;
  private final int port = Http.freePort();
  private final List<Socket> clients = new ArrayList<>();

  @AfterEach
  void closeClients() throws IOException {
    for (Socket client : clients) {
      client.close();
    }
  }

  @Test
  void everyPromptScraperIsAnsweredAndNoOtherKeepsADescriptor() throws Exception {
    try (Running program = serving(busy())) {
      Holdings level = Holdings.of(program);
      for (int i = 0; i < 120; i++) {
        Socket client = connect(List.of("", "GET /met", REQUEST).get(i % 3));
        if (i % 4 == 0) {
          client.setSoLinger(true, 0);
          client.close();
        }
      }
      ExecutorService scrapers = Executors.newFixedThreadPool(48);
      Callable<String> scrape =
          () -> {
            String page = send(REQUEST.replace("Host", "Connection: close\r\nHost"));
            assertThat(Holdings.of(program).descriptors()).isLessThan(level.descriptors() + 40);
            return page;
          };
      try {
        for (Future<String> page : scrapers.invokeAll(Collections.nCopies(200, scrape))) {
          assertThat(page.get()).startsWith("HTTP/1.1 200").contains(SERIES);
        }
      } finally {
        scrapers.shutdownNow();
      }
      assertThat(Holdings.of(program).threads()).isLessThanOrEqualTo(level.threads());
      closeClients();
      program.await("the level", () -> Holdings.of(program).descriptors() <= level.descriptors());
      assertThat(program.finish().succeeded().err()).isEmpty();
    }
  }

  @Test
  void speaksEnoughHttpAndLeavesTheJdksSettingsToTheProgram() throws IOException {
    try (Collector collector = new Collector(200);
        Running program =
            serving(
                busy("otlp=" + collector.url())
                    .flags("-Dbinding=lwjgl", "-Xlog:class+init:file=classes.log:none"))) {
      program.await("a push", () -> !collector.pushes.isEmpty());
      assertThat(Project.read(folder.resolve("classes.log")).lines())
          .anyMatch(line -> line.contains("Initializing 'java/net/http/HttpClient'"))
          .filteredOn(
              line ->
                  line.matches(".*Initializing '.*/(ServerConfig|TrustStoreManager|LogManager)'.*"))
          .isEmpty();
      assertThat(send(REQUEST.replace("GET", "HEAD")))
          .startsWith("HTTP/1.1 200")
          .endsWith("\r\n\r\n");
      assertThat(send(REQUEST.replace("Host: here", "accept: application/openmetrics-text")))
          .endsWith("# EOF\n");
      assertThat(send(REQUEST.replace("metrics", "metrics?name[]=gpuagent_operations_total")))
          .contains(SERIES)
          .doesNotContain("gpuagent_gpu_time");
      assertThat(send(REQUEST.replace("metrics", "other"))).startsWith("HTTP/1.1 404");
      assertThat(send("\r\n\r\n")).startsWith("HTTP/1.1 400");
      assertThat(program.finish().succeeded().err()).isEmpty();
    }
  }

  /** No collection comes to the agent's aid: the young generation holds the whole run. */
  @ParameterizedTest
  @EnumSource(names = {"V17", "V25"})
  void aStopGivesBackThePortTheDescriptorsAndTheThreads(Jdk jdk) throws IOException {
    try (Collector collector = new Collector(200);
        Running program =
            new Launch(folder, Busy.class)
                .on(jdk)
                .flags(
                    "-XX:+StartAttachListener",
                    "-XX:+UseSerialGC",
                    "-Xmn600m",
                    "-XX:MetaspaceSize=200m")
                .start()
                .awaitOutput("ready")) {
      Holdings before = Holdings.of(program);
      String options = "prometheus=" + port + ",otlp=" + collector.url();
      Command.gpuagent(folder, "attach", program.pid(), "-o", options).run().succeeded();
      awaitPage(program);
      connect("");
      Command.gpuagent(folder, "stop", program.pid()).run().succeeded();
      assertThat(Http.get(port, "/metrics")).contains(SERIES);

      // The JDK keeps one socket for good, with which it closes others.
      program.await(
          "all to be given back",
          () -> {
            Holdings now = Holdings.of(program);
            return now.threads() == 0 && now.descriptors() <= before.descriptors() + 1;
          });
      try (ServerSocket again = new ServerSocket()) {
        again.bind(new InetSocketAddress(Http.HOST, port));
      }
      assertThat(program.finish().succeeded().messages()).isEmpty();
    }
  }

  private Launch busy(String... options) {
    return new Launch(folder, Busy.class)
        .agent("quiet", "prometheus=" + port, String.join(",", options));
  }

  private Running serving(Launch launch) {
    return awaitPage(launch.start().awaitOutput("ready"));
  }

  private Running awaitPage(Running program) {
    program.ask("names 100");
    return program.await("a page", () -> Http.get(port, "/metrics").contains(SERIES));
  }

  private Socket connect(String request) throws IOException {
    Socket client = new Socket();
    clients.add(client);
    client.setReceiveBufferSize(1024);
    client.connect(new InetSocketAddress(Http.HOST, port));
    client.getOutputStream().write(request.getBytes(UTF_8));
    return client;
  }

  /** Unlike the JDK's client, it does not try again. */
  private String send(String request) throws IOException {
    try (Socket client = new Socket(Http.HOST, port)) {
      client.setSoTimeout(120_000);
      client.getOutputStream().write(request.getBytes(UTF_8));
      return new String(client.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
