package dev.gpuagent.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class NsightTest {
  @Test
  void aKernelWithoutNamesakesGoesByItsBareFunction() {
    String kernel = "void ns::scale<3>(float*)";

    assertThat(Nsight.commandFor(kernel, List.of(kernel, "rescale", "other")))
        .isEqualTo("ncu --set full --launch-count 1 --kernel-name scale java ARGUMENTS");
  }

  @Test
  void anInstanceIsToldFromItsSiblingsHoweverItsNumbersAreSpelled() {
    String kernel = "void ns::gemm<float, 12>(float const*)";
    List<String> others =
        List.of(
            "void ns::gemm<float, 128>(float const*)", "void ns::gemm<double, 12>(double const*)");

    String command = Nsight.commandFor(kernel, others);
    Pattern pattern =
        Pattern.compile(
            command.replaceAll(
                ".*--kernel-name-base demangled --kernel-name \"regex:(.*)\" java.*", "$1"));

    assertThat(List.of(kernel, "void ns::gemm<float, (int)12>(const T1 *)"))
        .allMatch(pattern.asPredicate());
    assertThat(others).noneMatch(pattern.asPredicate());
  }

  @Test
  void aNameGivesAShellNothingToRun() {
    assertThat(Nsight.commandFor("a$(rm x)`y`\"\n;", List.of()))
        .isEqualTo(
            "ncu --set full --launch-count 1 --kernel-name-base demangled --kernel-name \"regex:a..rm.x..y....\" java ARGUMENTS");
  }
}
