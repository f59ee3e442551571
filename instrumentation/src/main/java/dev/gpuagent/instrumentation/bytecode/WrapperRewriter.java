package dev.gpuagent.instrumentation.bytecode;

import java.util.HashMap;
import java.util.Map;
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
    /** The id that a method reports under, or -1 to leave it alone. */
    int idOf(String method);

    boolean isNativeCall(String owner, String method);
  }

  private final Wrappers wrappers;
  private final Map<String, Integer> localCounts;
  private int version;

  private WrapperRewriter(ClassVisitor next, Wrappers wrappers, Map<String, Integer> localCounts) {
    super(Opcodes.ASM9, next);
    this.localCounts = localCounts;
    this.wrappers = wrappers;
  }

  public static byte[] rewrite(byte[] original, Wrappers wrappers) {
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new WrapperRewriter(writer, wrappers, localCounts(reader)), 0);
    return writer.toByteArray();
  }

  /** How many local variables each method uses, which a visitor learns only at the method's end. */
  private static Map<String, Integer> localCounts(ClassReader reader) {
    Map<String, Integer> counts = new HashMap<>();
    reader.accept(
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            return new MethodVisitor(Opcodes.ASM9) {
              @Override
              public void visitMaxs(int maxStack, int maxLocals) {
                counts.put(name + descriptor, maxLocals);
              }
            };
          }
        },
        ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    return counts;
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
    int function = candidate ? wrappers.idOf(name) : -1;
    return function < 0
        ? next
        : new Wrapper(next, function, localCounts.getOrDefault(name + descriptor, 0));
  }

  private final class Wrapper extends GuardedMethod {
    private final int ownLocals;
    private int allLocals;
    private boolean changed;

    Wrapper(MethodVisitor next, int function, int ownLocals) {
      super(next, version, function);
      this.ownLocals = ownLocals;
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
      allLocals = Math.max(allLocals, bridge.enter(Type.getArgumentTypes(descriptor), ownLocals));
      mv.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      bridge.exit(Type.getReturnType(descriptor));
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      super.visitMaxs(maxStack, Math.max(maxLocals, allLocals));
    }
  }
}
