package dev.gpuagent.model;

import java.util.List;

/** The times of a call and of its one operation, if it has one. It is filled anew for each call. */
public final class CallTimes {
  public static final int COUNT = 7;
  public static final int START = 0;
  public static final int END = 1;
  public static final int OPERATION_START = 2;
  public static final int DURATION = 3;
  public static final int FIRST_EXTRA = 4;
  public static final int SECOND_EXTRA = 5;

  /** No time, but the number of its range's instance, or 0. */
  public static final int INSTANCE = 6;

  /** In nanoseconds, in the order above. */
  public final long[] values = new long[COUNT];

  /** What the two extras are. */
  public Extras extras = Extras.NONE;

  public boolean hasInstance() {
    return values[INSTANCE] != 0;
  }

  /** A call that is like the given one, but has these times. */
  public Call applyTo(Call like) {
    return new Call(
        like.caller(),
        like.name(),
        like.kind(),
        values[START],
        values[END],
        like.error(),
        hasInstance()
            ? Attribute.withInstance(like.attributes(), values[INSTANCE])
            : like.attributes(),
        like.operations().isEmpty() ? List.of() : List.of(applyTo(like.operations().get(0))),
        like.sequel());
  }

  private Operation applyTo(Operation like) {
    List<Attribute> attributes =
        extras.after(like.attributes(), values[FIRST_EXTRA], values[SECOND_EXTRA]);
    return new Operation(
        like.queue(),
        like.work(),
        values[OPERATION_START],
        values[DURATION],
        like.timing(),
        attributes);
  }
}
