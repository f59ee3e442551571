package dev.gpuagent.instrumentation.bytecode;

import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/** A method that tells the bridge when an exception leaves it, so that no call stays open. */
abstract class GuardedMethod extends MethodVisitor {

  private final Label start = new Label();
  private final boolean hasFrames;
  final BridgeCalls bridge;

  GuardedMethod(MethodVisitor next, int classVersion, int function) {
    super(Opcodes.ASM9, next);
    this.hasFrames = (classVersion & 0xFFFF) >= Opcodes.V1_6;
    bridge = new BridgeCalls(next, function);
  }

  abstract boolean needsGuard();

  @Override
  public void visitCode() {
    super.visitCode();
    super.visitLabel(start);
  }

  /** The handler comes last, after the method's own, and uses no local variable. */
  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    if (needsGuard()) {
      Label handler = new Label();
      mv.visitTryCatchBlock(start, handler, handler, null);
      mv.visitLabel(handler);
      if (hasFrames) {
        mv.visitFrame(Opcodes.F_FULL, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
      }
      bridge.exitThrowing();
      mv.visitInsn(Opcodes.ATHROW);
    }
    super.visitMaxs(maxStack + BridgeCalls.EXTRA_STACK, maxLocals);
  }
}
