package dev.gpuagent.instrumentation.natives;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuagent.recorder.Hashes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/** A view of the hook's message that is being read. See message.h. */
final class Message {
  // In place of a function.
  static final int STACK = -1;
  static final int CONTEXT = -2;
  static final int NAME = -3;
  static final int RANGE = -4;

  // Keys of notes, beside those of inputs.
  static final int RANGES = -1;
  static final int SUMS = -2;
  static final int UNLISTED = -3;
  static final int WAITER = -5;
  static final int WAITER_NAME = -6;
  static final int LIBRARY = -7;

  // In words.
  private static final int START = 1;
  private static final int END = 2;
  private static final int HANDLE = 3;
  private static final int THREAD = 4;
  private static final int NAME_HASH = 5;
  private static final int STACKS = 6;
  private static final int STATUS = 7;
  private static final int HEADER = 8;

  private final LongBuffer words;
  private int at;

  Message(LongBuffer batch) {
    words = batch;
  }

  Message moveTo(int offset) {
    at = offset / Long.BYTES;
    return this;
  }

  int function() {
    return (int) (words.get(at) >> Integer.SIZE);
  }

  long startNs() {
    return words.get(at + START);
  }

  long endNs() {
    return words.get(at + END);
  }

  long handle() {
    return words.get(at + HANDLE);
  }

  long thread() {
    return words.get(at + THREAD);
  }

  long nameHash() {
    return words.get(at + NAME_HASH);
  }

  /** The number of the caller's stack; 0 for none. */
  int stack() {
    return (int) words.get(at + STACKS);
  }

  /** What the quick hash took it for, in a call that checks that hash; else 0. */
  int believedStack() {
    return (int) (words.get(at + STACKS) >> Integer.SIZE);
  }

  int status() {
    return (int) words.get(at + STATUS);
  }

  /** All that follows the header. */
  LongBuffer body() {
    return words.slice(at + HEADER, end() - at - HEADER);
  }

  boolean has(int key) {
    return find(key) > 0;
  }

  /** 0 if the note lacks it. */
  long word(int key, int index) {
    int note = find(key);
    return note > 0 && index < wordsOf(note) ? words.get(note + 1 + index) : 0;
  }

  /** Tells texts apart without making them. */
  long hash(int key) {
    int note = find(key);
    long hash = 1;
    for (int i = 0; note > 0 && i <= wordsOf(note); i++) {
      hash = Hashes.stir(hash, words.get(note + i));
    }
    return hash;
  }

  /** With zeros up to a whole word. */
  byte[] bytes(int key) {
    int note = find(key);
    return note == 0 ? new byte[0] : bytesOf(words.slice(note + 1, wordsOf(note))).array();
  }

  /** Of a {@link #NAME}. */
  String name() {
    ByteBuffer text = bytesOf(body());
    return status() < 0
        ? UTF_8.decode(text.limit(-status())).toString()
        : text.asCharBuffer().limit(status()).toString();
  }

  private static ByteBuffer bytesOf(LongBuffer part) {
    ByteBuffer bytes =
        ByteBuffer.allocate(part.limit() * Long.BYTES).order(ByteOrder.nativeOrder());
    bytes.asLongBuffer().put(part);
    return bytes;
  }

  private int end() {
    return at + (int) words.get(at) / Long.BYTES;
  }

  private int find(int key) {
    int end = end();
    for (int note = at + HEADER; note < end; note += 1 + wordsOf(note)) {
      if ((int) words.get(note) == key) {
        return note;
      }
    }
    return 0;
  }

  private int wordsOf(int note) {
    return ((int) (words.get(note) >> Integer.SIZE) + Long.BYTES - 1) / Long.BYTES;
  }
}
