package dev.gpuagent.instrumentation.bytecode;

import java.util.function.Predicate;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * Gives native methods a Java body that can be hooked: each is renamed with a prefix that the JVM
 * ignores when it links, and called from a method of the old name. That adds methods, so it is
 * possible only while a class loads.
 */
public final class NativeWrapper extends ClassVisitor {
  public static final String PREFIX = "$gpuagent$";

  private final Predicate<String> wanted;
  private String owner = "";
  private boolean changed;

  private NativeWrapper(ClassVisitor next, Predicate<String> wanted) {
    super(Opcodes.ASM9, next);
    this.wanted = wanted;
  }

  /** Null if the class has no such method. */
  public static byte @Nullable [] rewrite(byte[] original, Predicate<String> wanted) {
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    NativeWrapper wrapper = new NativeWrapper(writer, wanted);
    reader.accept(wrapper, 0);
    if (!wrapper.changed) {
      return null;
    }
    SerialVersion.pin(reader, writer);
    return writer.toByteArray();
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    owner = name;
    super.visit(version, access, name, signature, parent, interfaces);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    if ((access & Opcodes.ACC_NATIVE) == 0 || !wanted.test(name)) {
      return super.visitMethod(access, name, descriptor, signature, exceptions);
    }
    changed = true;
    int hidden =
        (access & Opcodes.ACC_STATIC)
            | Opcodes.ACC_PRIVATE
            | Opcodes.ACC_NATIVE
            | Opcodes.ACC_SYNTHETIC;
    super.visitMethod(hidden, PREFIX + name, descriptor, null, exceptions).visitEnd();
    // The annotations go to the method that keeps the name, and its body follows them.
    return new MethodVisitor(
        Opcodes.ASM9,
        super.visitMethod(access & ~Opcodes.ACC_NATIVE, name, descriptor, signature, exceptions)) {
      @Override
      public void visitEnd() {
        delegate(mv, (access & Opcodes.ACC_STATIC) != 0, name, descriptor);
        super.visitEnd();
      }
    };
  }

  private void delegate(MethodVisitor code, boolean isStatic, String name, String descriptor) {
    code.visitCode();
    int slot = 0;
    if (!isStatic) {
      code.visitVarInsn(Opcodes.ALOAD, slot++);
    }
    for (Type parameter : Type.getArgumentTypes(descriptor)) {
      code.visitVarInsn(parameter.getOpcode(Opcodes.ILOAD), slot);
      slot += parameter.getSize();
    }
    code.visitMethodInsn(
        isStatic ? Opcodes.INVOKESTATIC : Opcodes.INVOKESPECIAL,
        owner,
        PREFIX + name,
        descriptor,
        false);
    code.visitInsn(Type.getReturnType(descriptor).getOpcode(Opcodes.IRETURN));
    code.visitMaxs(Math.max(slot, 2), slot);
  }
}
