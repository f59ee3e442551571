package dev.gpuagent.instrumentation.bytecode;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.ToIntFunction;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/** Makes methods report to the bridge. It changes only their bodies, as attaching requires. */
public final class Rewriter extends ClassVisitor {
  /**
   * A method that may be rewritten.
   *
   * @param isNative if so, it was loaded too early to be given a body, and cannot be
   * @param wrapsNative whether its body is no more than a call of its native self
   */
  public record Method(
      String name, String descriptor, boolean isStatic, boolean isNative, boolean wrapsNative) {}

  /** How many local variables each method uses, which a visitor learns only at the method's end. */
  private final Map<String, Integer> locals = new HashMap<>();

  private final ToIntFunction<Method> ids;
  private final @Nullable BiPredicate<String, String> isNativeCall;
  private final boolean showsReceiver;
  private boolean hasFrames;

  private Rewriter(
      ToIntFunction<Method> ids,
      @Nullable BiPredicate<String, String> isNativeCall,
      boolean showsReceiver) {
    super(Opcodes.ASM9);
    this.ids = ids;
    this.isNativeCall = isNativeCall;
    this.showsReceiver = showsReceiver;
  }

  /**
   * Surrounds the native call inside each of a binding's Java wrappers. There the arguments have
   * been checked and are in C's order, overloads have met, and the status is not yet an exception.
   *
   * @param ids gives the id that a method reports under, or -1 to leave it alone
   * @param isNativeCall takes the owner and the name of a static method
   */
  public static byte[] aroundCalls(
      byte[] original, ToIntFunction<Method> ids, BiPredicate<String, String> isNativeCall) {
    return new Rewriter(ids, isNativeCall, false).rewrite(original);
  }

  /**
   * Surrounds whole methods. They show the bridge nothing, or else their receiver, their arguments
   * and an object that they return; in that case lambdas and the static initialiser are offered
   * too.
   */
  public static byte[] aroundBodies(
      byte[] original, ToIntFunction<Method> ids, boolean showsReceiver) {
    return new Rewriter(ids, null, showsReceiver).rewrite(original);
  }

  private byte[] rewrite(byte[] original) {
    ClassReader reader = new ClassReader(original);
    reader.accept(new LocalsCounter(), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    ClassWriter writer = new ClassWriter(reader, 0);
    cv = writer;
    hasFrames = reader.readUnsignedShort(6) >= Opcodes.V1_6;
    reader.accept(this, 0);
    return writer.toByteArray();
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    boolean unnamed = name.equals("<clinit>") || (access & Opcodes.ACC_SYNTHETIC) != 0;
    if (name.equals("<init>")
        || (access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_BRIDGE)) != 0
        || (unnamed && !showsReceiver)) {
      return next;
    }
    boolean wrapsNative = locals.containsKey(NativeWrapper.PREFIX + name + descriptor);
    Method method =
        new Method(
            name,
            descriptor,
            (access & Opcodes.ACC_STATIC) != 0,
            (access & Opcodes.ACC_NATIVE) != 0,
            wrapsNative);
    int function = ids.applyAsInt(method);
    return function < 0 || method.isNative
        ? next
        : new Body(next, method, function, locals.getOrDefault(name + descriptor, 0));
  }

  private final class LocalsCounter extends ClassVisitor {
    LocalsCounter() {
      super(Opcodes.ASM9);
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      locals.put(name + descriptor, 0);
      return new MethodVisitor(Opcodes.ASM9) {
        @Override
        public void visitMaxs(int maxStack, int maxLocals) {
          locals.put(name + descriptor, maxLocals);
        }
      };
    }
  }

  private final class Body extends MethodVisitor {
    private final Label start = new Label();
    private final Method method;
    private final BridgeCalls bridge;
    private final int ownLocals;
    private int allLocals;
    private int shownWords;
    private boolean changed;

    Body(MethodVisitor next, Method method, int function, int ownLocals) {
      super(Opcodes.ASM9, next);
      this.method = method;
      this.ownLocals = ownLocals;
      allLocals = ownLocals;
      bridge = new BridgeCalls(next, function);
    }

    @Override
    public void visitCode() {
      mv.visitCode();
      mv.visitLabel(start);
      if (showsReceiver) {
        enterWithReceiver();
      } else if (isNativeCall == null) {
        enter();
      }
    }

    @Override
    public void visitInsn(int opcode) {
      if (showsReceiver && opcode == Opcodes.ARETURN) {
        bridge.exitShowing();
      } else if (isNativeCall == null && opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
        bridge.exit(Type.VOID_TYPE);
      }
      mv.visitInsn(opcode);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      boolean surrounds =
          opcode == Opcodes.INVOKESTATIC && isNativeCall != null && isNativeCall.test(owner, name);
      if (surrounds) {
        enter(Type.getArgumentTypes(descriptor));
      }
      mv.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      if (surrounds) {
        bridge.exit(Type.getReturnType(descriptor));
      }
    }

    /**
     * Tells the bridge when an exception leaves, so that no call stays open. The handler comes
     * last, after the method's own, and uses no local variable.
     */
    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      if (changed) {
        Label handler = new Label();
        mv.visitTryCatchBlock(start, handler, handler, null);
        mv.visitLabel(handler);
        if (hasFrames) {
          mv.visitFrame(Opcodes.F_FULL, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
        }
        bridge.exitShowing();
        mv.visitInsn(Opcodes.ATHROW);
      }
      mv.visitMaxs(Math.max(maxStack, shownWords) + BridgeCalls.EXTRA_STACK, allLocals);
    }

    /** Every reference goes as an Object, as a cast back might load its class. */
    private void enterWithReceiver() {
      Type object = Type.getType(Object.class);
      List<Type> shown = new ArrayList<>(List.of(object));
      if (method.isStatic) {
        mv.visitInsn(Opcodes.ACONST_NULL);
      } else {
        mv.visitVarInsn(Opcodes.ALOAD, 0);
      }
      shownWords = 1;
      for (Type argument : Type.getArgumentTypes(method.descriptor)) {
        mv.visitVarInsn(argument.getOpcode(Opcodes.ILOAD), shownWords - (method.isStatic ? 1 : 0));
        shownWords += argument.getSize();
        shown.add(argument.getSort() >= Type.ARRAY ? object : argument);
      }
      enter(shown.toArray(new Type[0]));
      for (int i = shown.size() - 1; i >= 0; i--) {
        mv.visitInsn(shown.get(i).getSize() == 2 ? Opcodes.POP2 : Opcodes.POP);
      }
    }

    private void enter(Type... arguments) {
      changed = true;
      allLocals = Math.max(allLocals, bridge.enter(arguments, ownLocals));
    }
  }
}
