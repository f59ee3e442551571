package dev.gpuagent.it.reports;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Result;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Headless Chromium, with no network. */
final class Browser {
  private static final Pattern SAID = Pattern.compile("<said>([^<]*)</said>");
  private static final String HELPERS =
      """
      const all = (selector) => [...document.querySelectorAll(selector)];
      const one = (selector, text = "") => all(selector).find((it) => it.textContent.includes(text));
      const texts = (selector) => all(selector).map((it) => it.textContent).join("|");
      const press = (it, key) => it.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      const seek = (value) => Object.assign(one("#search"), { value }).dispatchEvent(new Event("input"));
      const say = (value) => parent.postMessage({ said: encodeURIComponent(value) }, "*");
      const resize = (width) => new Promise((done) => {
        addEventListener("resize", done, { once: true });
        parent.postMessage({ width }, "*");
      });
      """;

  /**
   * Chromium's window cannot be narrow or change its size, but a frame can. The second frame keeps
   * the window loading, and so from being dumped, until the script has ended.
   */
  private static final String WINDOW =
      """
      <!DOCTYPE html>
      <iframe id="page" width="%d" height="800" style="border: 0"></iframe><iframe id="hold"></iframe>
      <script>
      hold.contentDocument.open();
      onmessage = ({ data }) => {
        if (data.width) page.width = data.width;
        else if (data.ended) hold.contentDocument.close();
        else document.body.append(Object.assign(document.createElement("said"), { textContent: data.said }));
      };
      page.getBoundingClientRect();
      page.src = "probed.html";
      </script>
      """;

  private static final String PROBE =
      """
      <script>var probe = (async () => { %s %s })();</script>
      <script>Promise.resolve(window.probe).finally(() => parent.postMessage({ ended: true }, "*"));</script>
      """;

  private Browser() {}

  /**
   * Runs a script after the page's own, and gives what it said. It may {@code await resize(width)}.
   * Any console message fails.
   */
  static List<String> run(Path page, String script) {
    return run(page, 1280, script);
  }

  static List<String> run(Path page, int width, String script) {
    Path folder = page.getParent();
    Project.write(
        folder.resolve("probed.html"), Project.read(page) + PROBE.formatted(HELPERS, script));
    Path window = Project.write(folder.resolve("window.html"), WINDOW.formatted(width));
    Result result =
        new Command(
                folder,
                "chromium",
                "--headless",
                // Chromium's sandbox refuses root, which is who runs tests in a container.
                "--no-sandbox",
                "--disable-gpu",
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                // Tests run side by side, and two browsers cannot share a profile.
                "--user-data-dir="
                    + Project.TARGET.resolve("chromium-" + Thread.currentThread().getId()),
                "--window-size=1400,1000",
                "--enable-logging=stderr",
                "--dump-dom",
                window.toUri())
            .run()
            .succeeded();
    assertThat(result.err().lines()).noneMatch(line -> line.contains(":CONSOLE"));
    return SAID.matcher(result.out())
        .results()
        .map(said -> URLDecoder.decode(said.group(1), UTF_8))
        .toList();
  }
}
