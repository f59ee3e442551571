package dev.gpuagent.instrumentation.natives;

import com.sun.jna.Pointer;
import java.util.Objects;

/** What a hook is to do around one function, and to copy of its arguments. See mailbox.h. */
@SuppressWarnings("EnumOrdinal") // They are C's numbers.
public final class Signature {
  /** Stands for an argument's position. */
  public static final int RESULT = -2;

  /** The ids below this are OpenCL's. Then come the CUDA driver's, and the runtime's. */
  public static final int OPENCL_IDS = 96;

  public static final int CALLBACK_IDS = 1024;
  public static final int IDS = OPENCL_IDS + 2 * CALLBACK_IDS;
  private static final int NONE = -1;
  private static final int HEAD = 8;
  private static final int NOTE = 4;
  private static final int MAX_NOTES = 4;

  /** What a hook does beside recording, or in its place. */
  public enum Role {
    RECORD,
    ENQUEUE,
    CREATE_QUEUE_FROM_MASK,
    CREATE_QUEUE_FROM_LIST,
    RETAIN_QUEUE,
    RELEASE_QUEUE,
    QUEUE_INFO,
    EVENT_INFO,
    EVENT_TIMES,
    /** The agent's own call, which passes below the door. */
    FORWARD,
    ENDS_CONTEXT,
    FINISH
  }

  /** What a function returns. */
  public enum Result {
    STATUS,
    HANDLE,
    NOTHING
  }

  /** What is copied after a call that worked. */
  public enum Note {
    END,
    /** As many words as the detail says, from where the argument points. */
    WORDS,
    /** As many as the argument says whose position is the detail. */
    COUNTED_WORDS,
    TEXT_HASH,
    /** The answer of the clGet...Info function in the detail's slot; the key is the question. */
    INFO,
    INFO_HASH,
    /** An answer that is a device. A part of one counts as the whole. */
    INFO_DEVICE
  }

  public final int id;
  public final int slot;

  /** For CUDA, how many of the first arguments are copied. They must be as wide as a pointer. */
  public int arity;

  public Role role = Role.RECORD;
  public Result result = Result.STATUS;
  public int eventAt = NONE;
  public int statusAt = NONE;

  /** Whether the driver is that of the first event in the second argument. */
  public boolean objectInList;

  private final int[] numbers = new int[HEAD + NOTE * MAX_NOTES];
  private int end = HEAD;

  public Signature(int id, int slot, int arity) {
    this.id = Objects.checkIndex(id, IDS);
    this.slot = slot;
    this.arity = arity;
  }

  public void note(Note kind, int key, int argument, int detail) {
    System.arraycopy(new int[] {kind.ordinal(), key, argument, detail}, 0, numbers, end, NOTE);
    end += NOTE;
  }

  /** For a note whose key is its argument's position. */
  public void note(Note kind, int argument, int detail) {
    note(kind, argument, argument, detail);
  }

  /** The stake is the number under which a call is counted that finds no room. */
  public void publish(int stake) {
    int handle = result == Result.HANDLE ? 1 : 0;
    int[] head = {
      role.ordinal(), slot, arity, stake, eventAt, statusAt, handle, objectInList ? 1 : 0
    };
    System.arraycopy(head, 0, numbers, 0, HEAD);
    new Pointer(Mailbox.shapes())
        .write((long) id * numbers.length * Integer.BYTES, numbers, 0, numbers.length);
  }
}
