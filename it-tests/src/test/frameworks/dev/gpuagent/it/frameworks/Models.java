package dev.gpuagent.it.frameworks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Writes ONNX models, with the field numbers of onnx.proto. */
final class Models {
  static final String INPUT = "x";
  static final int WIDTH = 1024;

  private static final int IR_VERSION = 8;
  private static final int OPERATOR_SET = 17;
  private static final int FLOAT = 1;

  private Models() {}

  /** Writes such a chain into a file. Arguments: the file, and the operators. */
  public static void main(String[] arguments) throws IOException {
    Files.write(Path.of(arguments[0]), chain(Arrays.copyOfRange(arguments, 1, arguments.length)));
  }

  /** Applies operators of one operand, such as Tanh, in turn to {@link #WIDTH} floats. */
  static byte[] chain(String... operators) {
    Message graph = new Message().text(2, "chain");
    String value = INPUT;
    for (int i = 0; i < operators.length; i++) {
      graph.message(1, new Message().text(1, value).text(2, "y" + i).text(4, operators[i]));
      value = "y" + i;
    }
    graph.message(11, vector(INPUT)).message(12, vector(value));
    return new Message()
        .number(1, IR_VERSION)
        .message(7, graph)
        .message(8, new Message().number(2, OPERATOR_SET))
        .bytes
        .toByteArray();
  }

  static float[] input() {
    float[] values = new float[WIDTH];
    Arrays.fill(values, 0.5f);
    return values;
  }

  private static Message vector(String name) {
    Message shape = new Message().message(1, new Message().number(1, WIDTH));
    Message tensor = new Message().number(1, FLOAT).message(2, shape);
    return new Message().text(1, name).message(2, new Message().message(1, tensor));
  }

  private static final class Message {
    final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    Message number(int field, int value) {
      return varint(field << 3).varint(value);
    }

    Message text(int field, String value) {
      return delimited(field, value.getBytes(UTF_8));
    }

    Message message(int field, Message value) {
      return delimited(field, value.bytes.toByteArray());
    }

    private Message delimited(int field, byte[] value) {
      varint(field << 3 | 2).varint(value.length).bytes.writeBytes(value);
      return this;
    }

    private Message varint(int value) {
      int rest = value;
      for (; rest > 0x7f; rest >>>= 7) {
        bytes.write(rest & 0x7f | 0x80);
      }
      bytes.write(rest);
      return this;
    }
  }
}
