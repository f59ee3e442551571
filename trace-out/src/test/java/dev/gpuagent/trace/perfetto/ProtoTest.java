package dev.gpuagent.trace.perfetto;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProtoTest {
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void writesTheBytesThatProtobufWrites(long seed) throws IOException {
    Random random = new Random(seed);
    Proto ours = new Proto();
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    CodedOutputStream theirs = CodedOutputStream.newInstance(expected);
    for (int i = 0; i < 500; i++) {
      int field = 1 + random.nextInt(1 << random.nextInt(29));
      long number = random.nextLong() >> random.nextInt(Long.SIZE);
      String text = "größe 😀".repeat(random.nextInt(40));
      ours.number(field, number).signed(field, number).real(field, number / 3.0).text(field, text);
      ours.message(field, new Proto().number(1, number));
      ours.series(field, List.of(number, -number)).series(field, List.of());

      theirs.writeInt64(field, number);
      theirs.writeSInt64(field, number);
      theirs.writeDouble(field, number / 3.0);
      theirs.writeString(field, text);
      theirs.writeTag(field, 2);
      theirs.writeUInt32NoTag(CodedOutputStream.computeInt64Size(1, number));
      theirs.writeInt64(1, number);
      theirs.writeTag(field, 2);
      theirs.writeUInt32NoTag(
          CodedOutputStream.computeSInt64SizeNoTag(number)
              + CodedOutputStream.computeSInt64SizeNoTag(-number));
      theirs.writeSInt64NoTag(number);
      theirs.writeSInt64NoTag(-number);
      assertThat(Proto.widthOf(number)).isEqualTo(CodedOutputStream.computeInt64SizeNoTag(number));
    }
    theirs.flush();

    assertThat(ours.toBytes()).isEqualTo(expected.toByteArray());
  }
}
