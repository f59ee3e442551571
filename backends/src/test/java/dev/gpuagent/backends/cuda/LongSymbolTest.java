package dev.gpuagent.backends.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LongSymbolTest {
  /** The spellings are those of GNU's c++filt. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "_Z4idlev|idle()",
        "_Z5scaleILi3EEvPf|void scale<3>(float*)",
        "_ZN12_GLOBAL__N_14fillIJiEjLln7ELm2EEEvRKSt4pairIT0_PcE|void (anonymous namespace)::f"
            + "ill<int, unsigned int, -7l, 2ul>(std::pair<unsigned int, char*> const&)",
        "_ZN3lib4gemmINS_5tupleIJNS_1CILi1EEES3_EEELNS_5MajorE0EEEvT_S4_|void lib::gemm<lib::"
            + "tuple<lib::C<1>, lib::C<1> >, (lib::Major)0>(lib::tuple<lib::C<1>, lib::C<1> >, lib:"
            + ":tuple<lib::C<1>, lib::C<1> >)",
        "_Z29attention_kernel_batched_implI15AttentionKernelIN7cutlass10bfloat16_tENS1_4arch4"
            + "Sm80ELb0ELi32ELi128ELi1024ELb0ELb1E18DefaultToBatchHookEEvNT_6ParamsE|void attention"
            + "_kernel_batched_impl<AttentionKernel<cutlass::bfloat16_t, cutlass::arch::Sm80, false"
            + ", 32, 128, 1024, false, true, DefaultToBatchHook> >(AttentionKernel<cutlass::bfloat1"
            + "6_t, cutlass::arch::Sm80, false, 32, 128, 1024, false, true, DefaultToBatchHook>::Pa"
            + "rams)"
      })
  void spellsAsGccDoes(String symbol, String spelled) {
    assertThat(LongSymbol.spell(symbol)).isEqualTo(spelled);
  }

  @Test
  void whatItCannotReadStaysMangledBehindTheFunction() {
    assertThat(LongSymbol.spell("_ZN3lib4eachIZ4mainEUlvE_EEvT_"))
        .isEqualTo("lib::each<IZ4mainEUlvE_EEvT_>()");
    assertThat(LongSymbol.spell("_Z99cut")).isEqualTo("_Z99cut");
  }

  @Test
  void neitherDepthNorDoublingIsWithoutLimit() {
    String deep = "I" + "P".repeat(100_000) + "iEvv";
    StringBuilder doubling = new StringBuilder("I1aIiE");
    for (int i = 1; i < 35; i++) {
      String last = "S" + Character.toUpperCase(Character.forDigit(i, 36)) + "_";
      doubling.append("S0_I").append(last).append(last).append("E");
    }

    assertThat(LongSymbol.spell("_Z1f" + deep)).isEqualTo("f<" + deep + ">()");
    assertThat(LongSymbol.spell("_Z1f" + doubling + "Evv")).isEqualTo("f<" + doubling + "Evv>()");
  }
}
