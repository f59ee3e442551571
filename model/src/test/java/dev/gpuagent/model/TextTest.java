package dev.gpuagent.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextTest {
  @ParameterizedTest
  @CsvSource({
    "step 17, step (n)",
    "pool-3-thread-12, pool-(n)-thread-(n)",
    "GET /orders/1, GET /orders/(n)",
    "job 123e4567-e89b-12d3-a456-426614174000 done, job (n) done",
    "commit deadbeef, commit (n)",
    "decade, decade",
    "layer2b, layer(n)b"
  })
  void namesThatDifferOnlyInANumberHaveOneFamily(String name, String family) {
    assertThat(Text.withoutNumbers(name)).isEqualTo(family);
  }
}
