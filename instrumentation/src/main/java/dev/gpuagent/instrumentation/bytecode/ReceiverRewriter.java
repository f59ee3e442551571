package dev.gpuagent.instrumentation.bytecode;

import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/** Makes the instance methods of one name show the bridge their receiver as they begin. */
public final class ReceiverRewriter extends ClassVisitor {
  private final String method;
  private final int function;

  private ReceiverRewriter(ClassVisitor next, String method, int function) {
    super(Opcodes.ASM9, next);
    this.method = method;
    this.function = function;
  }

  public static byte[] rewrite(byte[] original, String method, int function) {
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new ReceiverRewriter(writer, method, function), 0);
    return writer.toByteArray();
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    if (!name.equals(method) || (access & Opcodes.ACC_STATIC) != 0) {
      return next;
    }
    return new MethodVisitor(Opcodes.ASM9, next) {
      private int locals;

      @Override
      public void visitCode() {
        super.visitCode();
        BridgeCalls bridge = new BridgeCalls(next, function);
        next.visitVarInsn(Opcodes.ALOAD, 0);
        locals =
            bridge.enter(
                new Type[] {Type.getType(Object.class)},
                Type.getArgumentsAndReturnSizes(descriptor) >> 2);
        next.visitInsn(Opcodes.POP);
        bridge.exit(Type.VOID_TYPE);
      }

      @Override
      public void visitMaxs(int maxStack, int maxLocals) {
        super.visitMaxs(maxStack + BridgeCalls.EXTRA_STACK, Math.max(maxLocals, locals));
      }
    };
  }
}
