package dev.gpuagent.it.service;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.harness.Tools;
import java.nio.file.Path;
import java.util.stream.Stream;

/** otel-tui, which has the OpenTelemetry Collector's own receiver, in a terminal of its own. */
final class TraceViewer implements AutoCloseable {
  private final int port = Http.freePort();
  private final Path folder;
  private final Running terminal;

  TraceViewer(Path folder) {
    this.folder = folder;
    Path viewer = Tools.fromConda("otel-tui").resolve("bin/otel-tui");
    terminal = tmux("-D").start();
    terminal.await("tmux", () -> tmux("-N", "show-options", "-g").run().status() == 0);
    String command =
        "'%s' --host %s --http %d --grpc %d --disable-internal-metrics"
            .formatted(viewer, Http.HOST, port, Http.freePort());
    tmux("new-session", "-d", "-x", "190", "-y", "40", command).run().succeeded();
    await("Filter by service");
  }

  String url() {
    return "http://" + Http.HOST + ":" + port;
  }

  /** The screen with the spans of the one trace whose root has this name. */
  String treeOf(String root) {
    tmux("send-keys", "/", root, "Enter").run().succeeded();
    await("(/): " + root);
    tmux("send-keys", "Enter").run().succeeded();
    return await("Trace Timeline");
  }

  String await(String text) {
    terminal.await(text, () -> screen().contains(text));
    return screen();
  }

  private String screen() {
    return tmux("capture-pane", "-p").run().out();
  }

  private Command tmux(String... words) {
    return new Command(
        folder,
        Stream.concat(
                Stream.of("tmux", "-u", "-f", "/dev/null", "-S", "tmux.socket"), Stream.of(words))
            .toList());
  }

  @Override
  public void close() {
    terminal.close();
  }
}
