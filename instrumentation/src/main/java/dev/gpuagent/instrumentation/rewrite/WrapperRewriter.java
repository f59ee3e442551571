package dev.gpuagent.instrumentation.rewrite;

import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/**
 * Surrounds the native call inside each of a binding's Java wrappers. There the arguments have been
 * checked and are in C's order, overloads have met, and the status is not yet an exception.
 */
public final class WrapperRewriter extends ClassVisitor {
  /** What a binding's class looks like. */
  public interface Wrappers {
    /** The site that a method reports as, or -1 to leave it alone. */
    int siteOf(String method);

    boolean isNativeCall(String owner, String method);
  }

  private final Wrappers wrappers;
  private int version;

  private WrapperRewriter(ClassVisitor next, Wrappers wrappers) {
    super(Opcodes.ASM9, next);
    this.wrappers = wrappers;
  }

  public static byte[] rewrite(byte[] original, Wrappers wrappers) {
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new WrapperRewriter(writer, wrappers), 0);
    return writer.toByteArray();
  }

  @Override
  public void visit(
      int classVersion,
      int access,
      String name,
      String signature,
      String parent,
      String[] interfaces) {
    version = classVersion;
    super.visit(classVersion, access, name, signature, parent, interfaces);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    boolean candidate =
        (access & (Opcodes.ACC_STATIC | Opcodes.ACC_NATIVE)) == Opcodes.ACC_STATIC
            && !name.endsWith("Native");
    int site = candidate ? wrappers.siteOf(name) : -1;
    return site < 0 ? next : new Wrapper(next, site);
  }

  private final class Wrapper extends GuardedMethod {
    private boolean changed;

    Wrapper(MethodVisitor next, int site) {
      super(next, version, site);
    }

    @Override
    boolean needsGuard() {
      return changed;
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      if (opcode != Opcodes.INVOKESTATIC || !wrappers.isNativeCall(owner, name)) {
        super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
        return;
      }
      changed = true;
      Type[] parameters = Type.getArgumentTypes(descriptor);
      Boxes.pack(mv, parameters);
      mv.visitInsn(Opcodes.DUP);
      Bridge.callEnter(mv, site);
      Boxes.unpack(mv, parameters);
      mv.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      Boxes.box(mv, Type.getReturnType(descriptor));
      Bridge.callExit(mv, site);
      Boxes.unbox(mv, Type.getReturnType(descriptor));
    }
  }
}
