package dev.gpuagent.instrumentation.bytecode;

import java.util.Set;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/** Makes whole methods report to the bridge, for the option {@code hook}. */
public final class HookRewriter extends ClassVisitor {
  /** Which methods of a class are hooked. */
  public interface Hooked {
    /**
     * The id that a method reports under, or -1 to leave it alone.
     *
     * @param wrapsNative whether its body is no more than a call of its native self
     */
    int idOf(String method, boolean wrapsNative);

    /** A native method that was loaded too early to be given a body. */
    void cannotHook(String method);
  }

  private final Hooked hooked;
  private final Set<String> wrappedNatives;
  private int version;

  private HookRewriter(ClassVisitor next, Hooked hooked, Set<String> wrappedNatives) {
    super(Opcodes.ASM9, next);
    this.hooked = hooked;
    this.wrappedNatives = wrappedNatives;
  }

  public static byte[] rewrite(byte[] original, Hooked hooked) {
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new HookRewriter(writer, hooked, NativeWrapper.wrappedIn(reader)), 0);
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
    if (name.startsWith("<") || (access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_SYNTHETIC)) != 0) {
      return next;
    } else if ((access & Opcodes.ACC_NATIVE) != 0) {
      hooked.cannotHook(name);
      return next;
    }
    int function = hooked.idOf(name, wrappedNatives.contains(name + descriptor));
    return function < 0 ? next : new Body(next, version, function);
  }

  private static final class Body extends GuardedMethod {
    Body(MethodVisitor next, int version, int function) {
      super(next, version, function);
    }

    @Override
    boolean needsGuard() {
      return true;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      bridge.enterWithoutArguments();
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
        bridge.exit(Type.VOID_TYPE);
      }
      super.visitInsn(opcode);
    }
  }
}
