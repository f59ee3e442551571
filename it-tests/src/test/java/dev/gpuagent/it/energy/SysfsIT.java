package dev.gpuagent.it.energy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Quirks;
import dev.gpuagent.it.harness.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** AMD's and Intel's GPUs and a CPU, as PoCL beside a made-up /sys that draws a steady 40 W. */
class SysfsIT {
  private static final String RAPL = "class/powercap/intel-rapl:0/";
  private static final String HWMON = "bus/pci/devices/0000:83:01.0/hwmon/hwmon4/";
  private static final long RANGE_UJ = 25_000_000;

  @TempDir Path folder;
  @TempDir Path sys;

  @ParameterizedTest
  @CsvSource({
    "cpu, package-0, energy_uj, from RAPL: energy",
    "intel-gpu, xe, energy1_input, from hwmon: energy",
    "amd-gpu, amdgpu, power1_average, from hwmon: average power"
  })
  void givesTheJoulesOfASteadyDraw(String device, String name, String file, String found)
      throws IOException {
    boolean cpu = device.equals("cpu");
    Path sensor = sensor(cpu ? RAPL : HWMON, name);
    Supplier<Object> microjoules = () -> System.nanoTime() / 25 % (cpu ? RANGE_UJ : Long.MAX_VALUE);
    try (LiveFile live =
        new LiveFile(
            sensor.resolve(file), file.startsWith("power") ? () -> 40_000_000 : microjoules)) {
      assertThat(
              on(device, Launch.example(folder, "MeteredNBody"))
                  .agent()
                  .run()
                  .succeeded()
                  .messages())
          .isEmpty();
      assertThat(on(device, new Launch(folder, "-jar", Project.JAR, "doctor")).run().out())
          .containsPattern("Energy +found +.*, " + found + "\n");
    }
    Report report = Report.in(folder).whole();
    Report.Site site = report.named("accelerate").get(0);
    assertThat(site.energyJ()).isCloseTo(40 * site.gpuNs() / 1e9, withinPercentage(15));
    assertThat(report.devices().get(0).energyNotes().toString().contains("its whole packages"))
        .isEqualTo(cpu);
  }

  @Test
  void aCardThatSleepsAtFirstAndAgainLaterLosesOnlyThatTime() throws IOException {
    AtomicInteger reads = new AtomicInteger();
    Supplier<Object> microwatts =
        () ->
            reads.getAndIncrement() == 0 || (reads.get() > 10 && reads.get() < 24)
                ? ""
                : 40_000_000;
    try (LiveFile live =
        new LiveFile(sensor(HWMON, "amdgpu").resolve("power1_average"), microwatts)) {
      on("amd-gpu", Launch.example(folder, "MeteredNBody")).agent().run().succeeded();
    }

    Report report = Report.in(folder).whole();
    Report.Device card = report.devices().get(0);
    Report.Site site = report.named("accelerate").get(0);
    double joules = 40 * site.gpuNs() / 1e9;
    assertThat(card.energyNotes())
        .anyMatch(note -> note.endsWith("power1_average holds no number"));
    assertThat(site.energyJ())
        .isBetween(0.85 * joules - 40 * SensorGapsIT.gapSeconds(card), 1.15 * joules)
        .isGreaterThan(joules / 4);
  }

  @Test
  void diesThatShowOneCounterCountOnce() throws IOException {
    Supplier<Object> microjoules = () -> System.nanoTime() / 25 % RANGE_UJ;
    try (LiveFile first =
            new LiveFile(sensor(RAPL, "package-0-die-0").resolve("energy_uj"), microjoules);
        LiveFile second =
            new LiveFile(
                sensor(RAPL.replace(":0", ":1"), "package-0-die-1").resolve("energy_uj"),
                microjoules)) {
      on("cpu", Launch.example(folder, "MeteredNBody")).agent().run().succeeded();
    }

    Report.Site site = Report.in(folder).whole().named("accelerate").get(0);
    assertThat(site.energyJ()).isCloseTo(40 * site.gpuNs() / 1e9, withinPercentage(15));
  }

  @Test
  void aCounterThatOnlyRootMayReadGetsItsReasonAndFix() throws IOException {
    Path counter = Project.write(sensor(RAPL, "package-0").resolve("energy_uj"), "1\n");
    Files.setPosixFilePermissions(counter, Set.of());
    String reason = counter + " may not be read by this user";

    asUser(Launch.example(folder, "NBody", 1)).agent().run().succeeded();
    assertThat(Report.in(folder).whole().devices().get(0).energyNotes()).containsExactly(reason);
    assertThat(asUser(new Launch(folder, "-jar", Project.JAR, "doctor")).run().succeeded().out())
        .contains(reason + "\n          fix:   as root, chmod a+r that file");
  }

  private Path sensor(String place, String name) {
    Project.write(sys.resolve(place + "name"), name + "\n");
    return Project.write(sys.resolve(place + "max_energy_range_uj"), RANGE_UJ + "\n").getParent();
  }

  private Launch on(String device, Launch launch) {
    return Quirks.under(launch, device).environment("GPUAGENT_SYSFS", sys);
  }

  private Launch asUser(Launch launch) {
    boolean root = System.getProperty("user.name").equals("root");
    return on(
        "cpu",
        root ? launch.through("setpriv", "--bounding-set=-dac_override,-dac_read_search") : launch);
  }
}
