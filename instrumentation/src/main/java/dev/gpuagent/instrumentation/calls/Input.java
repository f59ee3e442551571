package dev.gpuagent.instrumentation.calls;

/**
 * Something that a function's record needs of a call. Bytecode interception reads it from the
 * arguments, and a native hook copies it into its message. All but a number may be read only if the
 * call has worked.
 */
public class Input {
  /** Stands for an argument's position. */
  public static final int RESULT = -1;

  // The kinds, as in message.h.
  private static final int NUMBER = 1;
  private static final int WORDS = 2;
  private static final int COUNTED_WORDS = 3;
  private static final int TEXT_HASH = 4;
  static final int UPLOAD = 5;
  static final int CHANGES_BUFFER = 6;
  static final int CHANGES_MEMORY = 7;
  static final int MAKES_MEMORY = 8;
  protected static final int FIRST_OWN_KIND = 9;

  /** The words that an API's own hook adds to a message. */
  public static final Input FROM_HOOK = new Input(0, -4, 0, 0);

  /** Tells it from the others in a message. */
  public final int key;

  private final int kind;
  private final int argument;
  private final int detail;

  protected Input(int kind, int key, int argument, int detail) {
    this.kind = kind;
    this.key = key;
    this.argument = argument;
    this.detail = detail;
  }

  /** A size or a handle. */
  public static Input number(int argument) {
    return of(NUMBER, argument, Long.BYTES);
  }

  /** Where a pointer points, which a binding may keep as a buffer and an offset. */
  public static Input address(int argument) {
    return new Input(NUMBER, keyOf(NUMBER, argument), argument, Long.BYTES) {
      @Override
      protected long read(Invocation call, int word) {
        return call.arguments().address(argument);
      }
    };
  }

  /** The first words of a struct. All are 0 where a binding has an object in its place. */
  public static Input struct(int argument, int count) {
    return new Input(WORDS, keyOf(WORDS, argument), argument, count) {
      @Override
      protected long read(Invocation call, int word) {
        return call.arguments().pointer(argument) instanceof Long ? super.read(call, word) : 0;
      }
    };
  }

  /** A flag or a count of 32 bits, above which a caller may leave anything. */
  public static Input integer(int argument) {
    return of(NUMBER, argument, Integer.BYTES);
  }

  /** What the argument points to. */
  public static Input words(int argument, int count) {
    return of(WORDS, argument, count);
  }

  public static Input countedWords(int argument, int countArgument) {
    return of(COUNTED_WORDS, argument, countArgument);
  }

  /** A handle that the call writes. A binding may keep it in the argument's own object. */
  public static Input output(int argument) {
    return new Input(WORDS, keyOf(WORDS, argument), argument, 1) {
      @Override
      protected long read(Invocation call, int word) {
        return call.arguments().output(argument);
      }
    };
  }

  /** Of code that is given as text or bytes; 0 if it cannot be seen. */
  public static Input textHash(int argument) {
    return of(TEXT_HASH, argument, 0);
  }

  /** As in struct input. */
  public int[] numbers() {
    return new int[] {kind, key, argument, detail};
  }

  protected long read(Invocation call, int word) {
    return switch (kind) {
      case NUMBER -> detail == Long.BYTES ? valueIn(call) : valueIn(call) & 0xFFFF_FFFFL;
      case TEXT_HASH -> call.arguments().contentHash(argument);
      default -> isIn(call) ? call.arguments().word(argument, word) : 0;
    };
  }

  /** Only an API's own kinds have more than words. */
  protected byte[] bytes(Invocation call) {
    return new byte[0];
  }

  protected final long valueIn(Invocation call) {
    return argument == RESULT ? call.returned() : call.arguments().number(argument);
  }

  final boolean isIn(Invocation call) {
    return !call.arguments().isNull(argument);
  }

  private static Input of(int kind, int argument, int detail) {
    return new Input(kind, keyOf(kind, argument), argument, detail);
  }

  static int keyOf(int kind, int argument) {
    return kind << Byte.SIZE | (argument & 0xFF);
  }
}
