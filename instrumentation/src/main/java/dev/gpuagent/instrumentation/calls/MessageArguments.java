package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.instrumentation.natives.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The arguments of a call that the native door has seen, as far as its shape has them copied. */
final class MessageArguments extends Arguments {
  private final Message message;
  private int count;

  MessageArguments(Message message) {
    super(new Object[1], new long[] {1});
    this.message = message;
  }

  void expect(int arity) {
    count = arity;
  }

  @Override
  public Message message() {
    return message;
  }

  @Override
  public int count() {
    return count;
  }

  /** -1 for one that was not copied. Only the low half of a 32-bit one has a meaning. */
  @Override
  public long number(int index) {
    return index >= 0 && index < count ? message.word(Message.ARGUMENTS, index) : -1;
  }

  @Override
  public boolean isNull(int index) {
    return number(index) == 0;
  }

  @Override
  public long word(int index, int word) {
    return message.word(index, word);
  }

  @Override
  public long output(int index) {
    return word(index, 0);
  }

  @Override
  public long returned(@Nullable Object result) {
    return message.result();
  }

  @Override
  public int status(int index) {
    return message.status();
  }

  @Override
  public long contentHash(int index) {
    return word(index, 0);
  }

  /** The hook has. */
  @Override
  public void supplyStatus(int index) {}

  @Override
  public @Nullable String text(int index) {
    throw over();
  }

  @Override
  public List<String> texts(int index, long length) {
    throw over();
  }

  @Override
  public long read(Object pointer, int word) {
    throw over();
  }

  @Override
  public void write(Object pointer, int word, long value) {
    throw over();
  }

  @Override
  public void supplyEvent(int index, boolean reusable) {
    throw over();
  }

  @Override
  public void extendWaitList(int countIndex, long event) {
    throw over();
  }

  @Override
  public void setProperties(int index, List<Long> properties) {
    throw over();
  }

  private static IllegalStateException over() {
    return new IllegalStateException("the call is over");
  }
}
