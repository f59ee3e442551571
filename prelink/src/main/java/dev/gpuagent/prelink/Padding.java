package dev.gpuagent.prelink;

import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.F_FULL;
import static org.objectweb.asm.Opcodes.NOP;

import org.objectweb.asm.commons.CodeSizeEvaluator;
import org.objectweb.asm.tree.MethodNode;

/**
 * Keeps HotSpot from inlining all but small methods, by dead code at their ends. All the methods on
 * a launch's way get hot at once, and it would compile each again into every one above it. The
 * annotation for this counts only in the JDK's own classes.
 */
final class Padding {
  /** With less, the calls cost more than the compiler saves. */
  static final int SMALL_BYTES = 100;

  /** The default of FreqInlineSize, past which no method is inlined. */
  static final int LARGE_BYTES = 325;

  private Padding() {}

  static void addTo(MethodNode method) {
    CodeSizeEvaluator size = new CodeSizeEvaluator(null);
    method.instructions.accept(size);
    // An object whose constructor is inlined may need no allocation.
    if (size.getMinSize() > SMALL_BYTES
        && size.getMinSize() <= LARGE_BYTES
        && !method.name.startsWith("<")) {
      method.visitFrame(F_FULL, 0, new Object[0], 0, new Object[0]);
      for (int bytes = size.getMinSize(); bytes < LARGE_BYTES; bytes++) {
        method.visitInsn(NOP);
      }
      method.visitInsn(ACONST_NULL);
      method.visitInsn(ATHROW);
      method.maxStack = Math.max(1, method.maxStack);
    }
  }
}
