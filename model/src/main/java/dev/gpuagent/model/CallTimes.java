package dev.gpuagent.model;

import java.util.ArrayList;
import java.util.List;

/** The times of a call and of its one operation, if it has one. It is filled anew for each call. */
public final class CallTimes {
  public static final int COUNT = 6;
  public static final int START = 0;
  public static final int END = 1;
  public static final int OPERATION_START = 2;
  public static final int DURATION = 3;
  private static final int QUEUED_TO_START = 4;
  private static final int SUBMIT_TO_START = 5;

  /** In nanoseconds, in the order above. */
  public final long[] values = new long[COUNT];

  /** Whether it has OpenCL's other two times, which become the operation's last attributes. */
  public boolean stamped;

  /** A call that is like the given one, but has these times. */
  public Call applyTo(Call like) {
    return new Call(
        like.caller(),
        like.name(),
        like.kind(),
        values[START],
        values[END],
        like.error(),
        like.attributes(),
        like.operations().isEmpty() ? List.of() : List.of(applyTo(like.operations().get(0))),
        like.sequel());
  }

  private Operation applyTo(Operation like) {
    List<Attribute> attributes = like.attributes();
    if (stamped) {
      attributes = new ArrayList<>(attributes);
      attributes.add(Attribute.of(Attribute.QUEUED_TO_START, values[QUEUED_TO_START]));
      attributes.add(Attribute.of(Attribute.SUBMIT_TO_START, values[SUBMIT_TO_START]));
    }
    return new Operation(
        like.queue(),
        like.work(),
        values[OPERATION_START],
        values[DURATION],
        like.timing(),
        attributes);
  }
}
