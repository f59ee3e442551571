package dev.gpuagent.instrumentation.natives;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;

/** One message of a hook's, for as long as it is being read. See mailbox.h. */
public final class Message {
  // Keys of notes.
  public static final int ARGUMENTS = 100;
  public static final int THREAD_NAME = 101;

  /** An enqueue's device, its queue's properties, and the two events of a detour. */
  public static final int QUEUE = 102;

  /** The shape of a message that lists a stack's frames. */
  public static final int STACK = Signature.IDS;

  /** The shape of what {@link Mailbox#postContext} sends. */
  public static final int CONTEXT = Signature.IDS + 1;

  // In words.
  private static final int START = 1;
  private static final int END = 2;
  private static final int THREAD = 3;
  private static final int STACKS = 4;
  private static final int RESULT = 5;
  private static final int HANDLE = 6;
  private static final int STATUS = 7;
  private static final int HEADER = 8;

  private long[] words = new long[256];
  private int length;

  Message() {}

  /** Gives its length in words. */
  int load(LongBuffer buffer, int at) {
    length = (int) buffer.get(at) / Long.BYTES;
    words = length <= words.length ? words : new long[length];
    buffer.get(at, words, 0, length);
    return length;
  }

  public int shape() {
    return (int) (words[0] >> Integer.SIZE);
  }

  public long startNs() {
    return words[START];
  }

  public long endNs() {
    return words[END];
  }

  public long thread() {
    return words[THREAD];
  }

  /** The number of the caller's stack; 0 for none. */
  public int stack() {
    return (int) words[STACKS];
  }

  /** What the quick hash took it for, in a call that checks that hash; else 0. */
  public int believedStack() {
    return (int) (words[STACKS] >> Integer.SIZE);
  }

  public long result() {
    return words[RESULT];
  }

  /** An OpenCL event, of which the reader gets a reference, or CUPTI's correlation id. */
  public long handle() {
    return words[HANDLE];
  }

  /** What the call wrote to its status parameter. */
  public int status() {
    return (int) words[STATUS];
  }

  /** All that follows the header. */
  public long[] body() {
    return Arrays.copyOfRange(words, HEADER, length);
  }

  public boolean has(int key) {
    return find(key) > 0;
  }

  /** 0 if the note lacks it. */
  public long word(int key, int index) {
    int at = find(key);
    return at > 0 && index < wordsOf(at) ? words[at + 1 + index] : 0;
  }

  /** Tells texts apart without making them. */
  public long hash(int key) {
    int at = find(key);
    long hash = 1;
    for (int i = 0; at > 0 && i <= wordsOf(at); i++) {
      hash = (hash ^ words[at + i]) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 29;
    }
    return hash;
  }

  public byte[] bytes(int key) {
    int at = find(key);
    if (at == 0) {
      return new byte[0];
    }
    ByteBuffer bytes = ByteBuffer.allocate(wordsOf(at) * Long.BYTES).order(ByteOrder.nativeOrder());
    bytes.asLongBuffer().put(words, at + 1, wordsOf(at));
    return Arrays.copyOf(bytes.array(), (int) (words[at] >> Integer.SIZE));
  }

  private int find(int key) {
    for (int at = HEADER; at < length; at += 1 + wordsOf(at)) {
      if ((int) words[at] == key) {
        return at;
      }
    }
    return 0;
  }

  private int wordsOf(int note) {
    return ((int) (words[note] >> Integer.SIZE) + Long.BYTES - 1) / Long.BYTES;
  }
}
