package dev.gpuagent.backends.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import dev.gpuagent.instrumentation.natives.Message;
import dev.gpuagent.instrumentation.natives.Signature;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What the agent asks of a call's objects. The native door's hook asks at once, and its message has
 * the answer: the object may be gone by the time that it is read.
 */
public enum Question {
  KERNEL_NAME(Info.KERNEL, 0x1190, Signature.Note.INFO),
  MEMORY_SIZE(Info.MEMORY, 0x1102, Signature.Note.INFO),
  MEMORY_PARENT(Info.MEMORY, 0x1107, Signature.Note.INFO),
  PIXEL_SIZE(Info.IMAGE, 0x1111, Signature.Note.INFO),
  PROGRAM_DEVICE(Info.PROGRAM, 0x1163, Signature.Note.INFO),
  PROGRAM_SOURCE(Info.PROGRAM, 0x1164, Signature.Note.INFO_HASH),
  CONTEXT_DEVICE(Info.CONTEXT, 0x1081, Signature.Note.INFO_DEVICE),
  QUEUE_DEVICE(Info.QUEUE, Cl.QUEUE_DEVICE, Signature.Note.INFO_DEVICE);

  final int key;
  private final Info info;
  private final Signature.Note note;

  Question(Info info, int key, Signature.Note note) {
    this.info = info;
    this.key = key;
    this.note = note;
  }

  /** Has the hook ask it of that argument. */
  public void askIn(Signature shape, int argument) {
    shape.note(note, key, argument, ClFunction.named(info.function).slot());
  }

  /** A number, a handle or a hash; 0 if there is none. Without a message, it asks the driver. */
  public long number(long object, @Nullable Message told) {
    if (told != null) {
      return told.word(key, 0);
    } else if (note == Signature.Note.INFO_HASH) {
      byte[] text = info.bytes(object, key);
      return text.length <= 1 ? 0 : Arrays.hashCode(text);
    }
    return info.number(object, key);
  }

  String text(long object, @Nullable Message told) {
    return Native.toString(told != null ? told.bytes(key) : info.bytes(object, key), UTF_8).strip();
  }
}
