package dev.gpuagent.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.Text;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShortNamesTest {
  private static final String UNARY =
      "void onnxruntime::cuda::_UnaryElementWise<T, T, onnxruntime::cuda::OP_X<T>, 256, 4>"
          + "(T const*, T*, onnxruntime::cuda::OP_X<T>, long)";

  @Test
  void instancesShowWhatTellsThemApart() {
    assertThat(shown(unary("float", "Tanh"), unary("float", "Neg")))
        .containsExactly("_UnaryElementWise<OP_Tanh>", "_UnaryElementWise<OP_Neg>");
    assertThat(
            shown(
                "void f<unsigned int, 64u>(int)",
                "void f<unsigned int, 128u>(int)",
                "void f<int*, 64u>(int)"))
        .containsExactly("f<unsigned int,64>", "f<unsigned int,128>", "f<int*>");
  }

  @Test
  void theOperatorIsShownWhereTheTypeAloneWouldDo() {
    assertThat(shown(unary("float", "Tanh"), unary("__half", "Neg")))
        .containsExactly("_UnaryElementWise<float,OP_Tanh>", "_UnaryElementWise<__half,OP_Neg>");
    assertThat(shown(unary("float", "Tanh"))).containsExactly("_UnaryElementWise<OP_Tanh>");
  }

  @Test
  void namespacesAndParametersAreShownWhereTheyTell() {
    assertThat(
            shown(
                "lib::dense::scale(float*)",
                "lib::sparse::scale(float*)",
                "(anonymous namespace)::fill(int*, int)",
                "(anonymous namespace)::fill(float const*, int)",
                "void cutlass::Kernel<cutlass::gemm::MoeFCGemm<int> >(int)"))
        .containsExactly(
            "dense::scale",
            "sparse::scale",
            "fill(int*)",
            "fill(float*)",
            "cutlass::Kernel<MoeFCGemm>");
  }

  @Test
  void longClassesKeepTheirEnds() {
    String resize = "void _ResizeNearestMappingKernel2D<float, cuda::TransformCoordinate_%s>(int)";

    assertThat(shown(resize.formatted("ASYMMETRIC"), resize.formatted("HALF_PIXEL")))
        .containsExactly(
            "_ResizeNearestM...<Trans...e_ASYMMETRIC>", "_ResizeNearestM...<Trans...e_HALF_PIXEL>");
  }

  @Test
  void otherNamesStayAsTheyAreIfTheyFit() {
    String[] names = {"host to device", "(others)", "layer_(n)", "batch (a, b)", "", "a<b"};
    String gemm = "sm90_xmma_gemm_f32f32_tf32f32_f32_nn_n_tilesize%s_warpgroupsize1x1x1_cublas";

    assertThat(shown(names)).containsExactly(names);
    assertThat(shown(gemm.formatted("128x128x32"), gemm.formatted("64x64x32")))
        .containsExactly(
            "sm90_xmma_gemm_f32f...tilesize128x128x32", "sm90_xmma_gemm_f32f32...tilesize64x64x32");
  }

  @Test
  void aHashTellsApartWhatWordsCannot() {
    assertThat(shown("void f<a::T>(int)", "void f<b::T>(int)"))
        .doesNotHaveDuplicates()
        .allMatch(text -> text.matches("f<T> #[0-9a-f]{4}"));
    assertThat(shown("f", "f(int)")).startsWith("f").last().asString().startsWith("f #");
  }

  @Test
  void namesThatATraceHasCutKeepTheirFunction() {
    String name = "void ns::f<%s, " + "Part, ".repeat(50) + "%s>(int)";

    assertThat(
            shown(
                Text.cut(name.formatted("float", "A"), 100),
                Text.cut(name.formatted("short", "A"), 100)))
        .containsExactly("f<float>", "f<short>");
    assertThat(
            shown(
                Text.cut(name.formatted("float", "A"), 100),
                Text.cut(name.formatted("float", "B"), 100)))
        .doesNotHaveDuplicates()
        .allMatch(text -> text.matches("f<\\w+> #[0-9a-f]{4}"));
  }

  @Test
  void anyNamesStayApartAndFit() {
    List<String> pieces =
        List.of(
            "f",
            "::",
            "<",
            ">",
            "(",
            ")",
            ", ",
            "_",
            " ",
            "7",
            "\n",
            "\\u000a",
            "😀",
            "Word".repeat(9));
    Random random = new Random(22);
    String[] names =
        Stream.generate(
                () ->
                    (random.nextBoolean() ? "%s" : "void ns::f<%s>(int)")
                        .formatted(
                            String.join(
                                "",
                                random
                                    .ints(random.nextInt(12), 0, pieces.size())
                                    .mapToObj(pieces::get)
                                    .toList())))
            .distinct()
            .limit(5000)
            .toArray(String[]::new);

    assertThat(shown(names).stream().map(String::strip))
        .doesNotHaveDuplicates()
        .allMatch(
            text -> text.length() <= ShortNames.WIDTH && !text.matches("(?s).*[\\p{Cc}\\p{Cs}].*"));
  }

  @Test
  void aNoteOnEnergyGetsTheSameNames() {
    String tanh = unary("float", "Tanh");
    String neg = unary("float", "Neg");

    assertThat(
            new ShortNames(Stream.of(tanh, neg, "a"))
                .within("a wide error: kernel " + tanh + ", kernel " + neg))
        .isEqualTo(
            "a wide error: kernel _UnaryElementWise<OP_Tanh>, kernel _UnaryElementWise<OP_Neg>");
  }

  private static String unary(String type, String operator) {
    return UNARY.replace("T", type).replace("X", operator);
  }

  private static List<String> shown(String... names) {
    return Stream.of(names).map(new ShortNames(Stream.of(names))::of).toList();
  }
}
