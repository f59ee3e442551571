package dev.gpuagent.analysis.findings;

import static dev.gpuagent.analysis.Script.MS;
import static dev.gpuagent.analysis.Script.US;
import static dev.gpuagent.analysis.Script.cuda;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuagent.analysis.Script;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Dim3;
import dev.gpuagent.model.Geometry;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules on how a kernel is launched, on a device of 132 multiprocessors with 2,048 threads. */
class LaunchRulesTest {
  @ParameterizedTest
  @CsvSource(
      nullValues = "-",
      value = {
        "100000,   1,  32,      0, small-groups,  999023438",
        "100000,  16,  32,      0, small-groups,  984375000",
        "100000,  17,  32,      0, -,             0",
        "   200,   1,  32,      0, small-grid,    999260180",
        "    66, 256,  32,      0, small-grid,    937500000",
        "    67, 256,  32,      0, -,             0",
        "     1,   1,  32,      0, small-grid,    999996301",
        " 10000, 256, 128,      0, low-occupancy, 750000000",
        " 10000, 256,  80,      0, -,             0",
        "   264, 256, 128,      0, -,             0",
        " 10000, 128,  32, 100000, low-occupancy, 875000000",
      })
  void aShapeAndTheMostThatMendingItSaves(
      long blocks, long threads, long registers, long sharedBytes, String rule, long costNs) {
    List<Finding> findings =
        onHopper()
            .launch(10, "k", 1000 * MS, cuda(blocks, threads, registers, sharedBytes))
            .profile()
            .findings();

    assertThat(findings)
        .extracting(Finding::rule, Finding::costNs, Finding::upperBound, Finding::site)
        .isEqualTo(rule == null ? List.of() : List.of(tuple(rule, costNs, true, Script.site(10))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "256 | 128 |      0 | 25%, limited by its 128 registers a thread. That lifts to 38% at 80 registers a thread, and to 50% at 64 registers a thread. | Cap its registers",
        "128 |  32 | 100000 | 13%, limited by its 100000 bytes of shared memory a block. That lifts to 19% at 76800 bytes of shared memory a block, and to 25% at 57344 bytes | Use less shared",
        "256 | 128 | 100000 | 25%, limited by its 128 registers a thread and 100000 bytes of shared memory a block. That lifts to 38% at 80 registers a thread and 76800 bytes | Cap its registers",
      })
  void lowOccupancyNamesItsLimiterAndWhereThatLifts(
      long threads, long registers, long sharedBytes, String evidence, String advice) {
    Finding finding =
        onHopper()
            .launch(10, "k", 100 * MS, cuda(10_000, threads, registers, sharedBytes))
            .profile()
            .findings()
            .get(0);

    assertThat(finding.evidence()).startsWith("k can reach an occupancy of " + evidence);
    assertThat(finding.advice()).startsWith(advice);
  }

  @Test
  void onlyAKernelThatMattersIsBroughtUp() {
    Geometry full = cuda(10_000, 256, 32, 0);
    Geometry lone = cuda(1, 1, 32, 0);

    assertThat(rules(onHopper().launch(10, "k", 90 * MS, lone).launch(11, "big", 910 * MS, full)))
        .isEmpty();
    assertThat(rules(onHopper().launch(10, "k", 110 * MS, lone).launch(11, "big", 890 * MS, full)))
        .containsExactly("small-grid");
    assertThat(rules(onHopper().repeat(5000, (s, i) -> s.launch(10, "k", 19 * US, lone))))
        .containsExactly("tiny-kernels");
  }

  @Test
  void smallGridsThatRunSideBySideFillTheDevice() {
    Geometry small = cuda(16, 256, 32, 0);

    assertThat(rules(onHopper().repeat(8, (s, i) -> s.beside().launch(10, "k", 100 * MS, small))))
        .isEmpty();
    assertThat(
            rules(
                onHopper()
                    .launch(10, "k", 100 * MS, small)
                    .beside()
                    .launch(11, "big", 90 * MS, cuda(10_000, 256, 32, 0))))
        .isEmpty();
  }

  @Test
  void aVendorsTunedKernelIsLeftInPeace() {
    assertThat(
            rules(
                onHopper()
                    .launch(10, "sm90_xmma_gemm_f16f16", 100 * MS, cuda(10_000, 256, 168, 0))))
        .isEmpty();
  }

  @Test
  void theEvidenceIsOfTheShapeThatTookMostOfTheTime() {
    Script script =
        onHopper()
            .repeat(
                50,
                (s, i) ->
                    s.launch(10, "minor", MS, cuda(1 + i, 64, 32, 0))
                        .launch(10, "chief", 2 * MS, cuda(3, 64, 32, 0)));

    assertThat(script.profile().findings().get(0).evidence())
        .isEqualTo(
            "chief ran as 3 blocks of 64 threads, on a device with 132 multiprocessors. Such launches took 150 ms.");
  }

  /** On a CPU, one work-item for each core is a good way to launch. */
  @ParameterizedTest
  @CsvSource(
      nullValues = "-",
      value = {
        "CPU, 16, 1, -", "CPU, 8, 1, small-grid", "CPU, 4096, 1, small-groups", "CPU, 4096, 8, -",
        "CPU, 8, -, small-grid", "CPU, 9, -, -", "GPU, 64, -, small-grid", "GPU, 65, -, -"
      })
  void openClOnSixteenUnitsOfEightLanes(String type, long grid, Long group, String rule) {
    Device device =
        new Device(
            0,
            "D",
            "Acme",
            null,
            null,
            null,
            Map.of(Device.TYPE, type, Device.COMPUTE_UNITS, "16"));
    Geometry geometry =
        new Geometry(
            new Dim3(grid, 1, 1),
            group == null ? null : new Dim3(group, 1, 1),
            List.of(
                Attribute.of(Geometry.MAX_GROUP, 256), Attribute.of(Geometry.GROUP_MULTIPLE, 8)));

    assertThat(
            rules(
                new Script(Script.process("alpha", 1), device).launch(10, "k", 100 * MS, geometry)))
        .isEqualTo(rule == null ? List.of() : List.of(rule));
  }

  @Test
  void aPossibleSavingRanksBelowASureOneOfItsSize() {
    Script script =
        onHopper()
            .repeat(
                5,
                (s, i) -> s.launch(10, "k", 30 * MS, cuda(1, 1, 32, 0)).sync(11).javaCode(30 * MS));

    assertThat(script.profile().findings())
        .extracting(Finding::rule, finding -> Math.round(finding.costNs() / 1e6))
        .containsExactly(tuple("idle-gap", 120L), tuple("small-grid", 150L));
  }

  private static Script onHopper() {
    return new Script(Script.process("alpha", 1), Script.HOPPER);
  }

  private static List<String> rules(Script script) {
    return script.profile().findings().stream().map(Finding::rule).toList();
  }
}
