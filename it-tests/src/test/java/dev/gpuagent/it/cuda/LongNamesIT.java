package dev.gpuagent.it.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.reports.NamedKernel;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Symbols that the C++ runtime refuses, two of which differ only after 5,000 characters. */
class LongNamesIT {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"", "cupti=off", "timeline=off"})
  void eachHasARowWithAReadableName(String option) {
    Result run =
        new Launch(folder, NamedKernel.class, symbol(385, "f"), symbol(385, "d"), symbol(115, "i"))
            .onStandIn()
            .agent(option)
            .run()
            .succeeded();

    assertThat(run.err()).contains("gemm<tuple,float>", "gemm<tuple,double>", "gemm<int>");
    assertThat(Report.in(folder).exact().sites())
        .extracting(Report.Site::shortName, Report.Site::name, Report.Site::count)
        .containsExactlyInAnyOrder(
            tuple("gemm<tuple,float>", spelled(385, "float"), 1L),
            tuple("gemm<tuple,double>", spelled(385, "double"), 1L),
            tuple("gemm<int>", spelled(115, "int"), 1L));
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select name from gpu_slice union select name from slice where category = 'totals'"))
        .containsExactlyInAnyOrder(
            spelled(385, "float"), spelled(385, "double"), spelled(115, "int"));
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select name = extract_arg(arg_set_id, 'kernel_name') from gpu_slice"))
        .isEqualTo(option.equals("timeline=off") ? List.of() : List.of("1", "1", "1"));
  }

  private static String symbol(int tuples, String last) {
    return "_Z4gemmI" + "N4cute5tupleE".repeat(tuples) + last + "EvPf";
  }

  private static String spelled(int tuples, String last) {
    return "void gemm<" + "cute::tuple, ".repeat(tuples) + last + ">(float*)";
  }
}
