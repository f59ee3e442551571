package dev.gpuagent.it.reports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the page does when a reader chooses, searches, types and resizes. */
class HtmlControlsIT {
  private static final String HELPERS =
      """
      const frame = (text) => one("#frames button", text);
      const chartOf = (device) => all("#devices svg[aria-label='busy share']")[data.devices.findIndex((it) => it.name.endsWith(device))];
      const pointsOf = (device) => data.devices.find((it) => it.name.endsWith(device)).over_time;
      // Gives what the page then answers.
      const choose = (device, ns) => {
        const box = chartOf(device).getBoundingClientRect();
        const x = MARGIN.left + (ns / d3.max(data.devices, (it) => it.end_ns)) * (box.width - MARGIN.left - MARGIN.right);
        chartOf(device).dispatchEvent(new MouseEvent("click", { clientX: Math.round(box.x + x), clientY: box.y + 50 }));
        return all(".answer").map((it) => it.textContent).join("").replace(/^At .*?s\\. /, "");
      };
      const focusIsInView = () => {
        const { top, bottom } = document.activeElement.getBoundingClientRect();
        return document.activeElement !== document.body && top >= 0 && bottom <= innerHeight;
      };
      """;

  @TempDir static Path folder;

  @BeforeAll
  static void record() {
    new Launch(folder, Pauses.class).onStandIn("devices 2").agent().run().succeeded();
    Command.gpuagent(folder, "report", Launch.TRACE, "-o", "report.html").run().succeeded();
  }

  @Test
  void aGapWithNoKnownCauseSaysSo() {
    assertThat(
            browse(
                """
                say(choose("0", 0));
                // The other device is idle then too, for a cause that is known.
                say(choose("0", pointsOf("1").findLast(([, busy]) => busy)[0] - 2e8));
                say(all("tr.cause[aria-selected=true]").length);
                // So it is for a cause that came after the analysis had used up its room for times.
                const nap = data.idle.find((it) => it.cause === "waiting-for-work");
                say(choose("0", d3.median(nap.over_time.splice(0), ([ns]) => ns)));
                """))
        .containsExactly(
            "No cause is known: this is before the device's first operation.",
            "No cause is known: this is after the device's last operation.",
            "0",
            "No cause is known: the trace does not tell what the program did here.");
  }

  @Test
  void aBusyStretchIsNoGap() {
    List<String> said =
        browse(
            """
            const napNs = d3.median(data.idle.find((it) => it.cause === "waiting-for-work").over_time, ([ns]) => ns);
            // The second device works while the first has its pause.
            const busy = pointsOf("1").filter(([, share]) => share === 100).slice(1, -1).map(([ns]) => ns);
            const busyNs = d3.least(busy, (ns) => Math.abs(ns - napNs));
            choose("1", busyNs);
            say(all("tr.cause[aria-selected=true]").length);
            say(choose("1", busyNs));
            say(choose("0", napNs));
            say(texts("tr.cause[aria-selected=true] code"));
            const marks = (device) => [...chartOf(device).querySelectorAll(".cause rect")];
            const isOverWork = (mark) => {
              const { x, y, width, height } = mark.getBBox();
              return mark.ownerSVGElement.querySelector(".busy").isPointInFill({ x: x + width / 2, y: y + height / 2 });
            };
            say(marks("0").length > 0);
            say([...marks("0"), ...marks("1")].filter(isOverWork).length);
            """);

    assertThat(said.subList(0, 2))
        .containsExactly("0", "The device was busy: there is no gap here.");
    assertThat(said.get(2)).startsWith("Idle: waiting for work between");
    assertThat(said.get(3)).contains("Pauses.nap(");
    assertThat(said.subList(4, 6)).containsExactly("true", "0");
  }

  @Test
  void searchFindsTheStacksOfIdleTime() {
    List<String> said =
        browse(
            """
            const sleep = one("tr.cause", "Pauses.nap(").cells;
            say(`${sleep[1].textContent} match, ${sleep[2].textContent} of the idle time.`);
            const before = all("tr.cause").length;
            seek("pauses.NAP");
            say(all("tr.cause").length + " " + all("tr.site").length);
            say(texts("#found-idle:not([hidden]) span"));
            seek("no such method");
            say(all("tr.cause, #found-idle:not([hidden])").length);
            seek("");
            say(all("tr.cause").length === before);
            """);

    assertThat(said.subList(1, 5)).containsExactly("1 0", said.get(0), "0", "true");
  }

  @Test
  void theReadoutIsNeverOfAnotherWeight() {
    List<String> said =
        browse(
            """
            frame("all").dispatchEvent(new Event("pointerenter"));
            say(texts("#pointed"));
            one("#weights button", "Energy").click();
            say(texts("#pointed"));
            frame("all").dispatchEvent(new Event("pointerenter"));
            say(texts("#pointed"));
            """);

    assertThat(said.subList(0, 2)).containsExactly("all: 2.38 s, 100.0%", "");
    assertThat(said.get(2)).contains(" J ");
  }

  @Test
  void graphsAreDrawnAgainForANewWidth() {
    List<String> said =
        browse(
            """
            const state = () => {
              const scales = all("#devices svg").map((svg) => svg.getScreenCTM().a.toFixed(1));
              const labelled = all("#frames .kernel").filter((it) => it.textContent).length;
              return `scale ${[...new Set(scales)]}, ${labelled} labels, marked ${!!one("#devices .cause rect")}`;
            };
            one("tr.cause", "Pauses.nap(").click();
            chartOf("0").focus();
            say(state());
            await resize(420);
            say(state());
            say(document.activeElement === chartOf("0") && focusIsInView());
            await resize(1280);
            say(state());
            """);

    // The short kernels have 3% of the width, which leaves no room for a name on a phone.
    String wide = "scale 1.0, 4 labels, marked true";
    assertThat(said).containsExactly(wide, "scale 1.0, 3 labels, marked true", "true", wide);
  }

  @Test
  void escapeZoomsOutWhereverTheFocusIs() {
    assertThat(
            browse(
                """
                for (const place of [document.body, one("tr.group"), one("#search"), one("#zoom button")]) {
                  frame("spin").click();
                  document.activeElement.blur();
                  place.focus();
                  press(place, "Escape");
                  say(one("#zoom").hidden + " " + (document.activeElement === place));
                }
                say(document.activeElement === frame("all"));
                frame("spin").click();
                seek("spin");
                press(one("#search"), "Escape");
                say(one("#zoom").hidden);
                """))
        .containsExactly("true true", "true true", "true true", "true false", "true", "false");
  }

  @Test
  void theFocusStaysOnTheScreen() {
    assertThat(
            browse(
                """
                frame("descend").focus();
                const seen = new Set();
                for (let i = 0; i < 70; i++) {
                  press(document.activeElement, "ArrowDown");
                  seen.add(focusIsInView());
                }
                say(document.activeElement.textContent + " " + (one("#frames").offsetHeight > innerHeight));
                say([...seen]);
                document.activeElement.click();
                say(focusIsInView());
                press(document.activeElement, "Escape");
                say(focusIsInView());
                const last = all("tr.cause").at(-1);
                last.focus();
                press(last, "Enter");
                say(focusIsInView());
                frame("spin").click();
                one("#groups tr.group").focus();
                press(document.activeElement, "Escape");
                say(focusIsInView());
                """))
        .containsExactly("spin true", "true", "true", "true", "true", "true");
  }

  @Test
  void groupsKeepTheirLabelsOnAPhone() {
    assertThat(
            Browser.run(
                folder.resolve("report.html"),
                420,
                """
                const label = (cell) => getComputedStyle(cell, "::before").content.replace(/[^\\w ]/g, "").trim();
                say(one("#groups thead").checkVisibility());
                one("tr.group").click();
                say(all("tr.group td:first-child").map(label));
                say(all("#groups .details table td").slice(0, 3).map(label));
                """))
        .containsExactly("false", "Thread,Process,Device,Device", "Call site,Kernel,Total");
  }

  private static List<String> browse(String script) {
    return Browser.run(folder.resolve("report.html"), HELPERS + script);
  }
}
