package dev.gpuagent.instrumentation.bytecode;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.commons.ClassRemapper;
import net.bytebuddy.jar.asm.commons.SimpleRemapper;
import org.jspecify.annotations.Nullable;

/** The one class that changed code calls. Every class loader and module sees {@code java.lang}. */
public final class Bridge {
  public static final String NAME = "java.lang.GpuAgentBridge";

  /** A function with more arguments shows the agent none. */
  public static final int MAX_ARGUMENTS = 31;

  // The places among a call's numbers after its arguments: its function's id, and whether enter
  // worked.
  public static final int FUNCTION = MAX_ARGUMENTS + 1;
  public static final int ENTERED = FUNCTION + 1;

  /** The low bits of a function's id say under what a call is counted that goes unrecorded. */
  public static final int STAKE_BITS = 4;

  public static final int STAKE_MASK = (1 << STAKE_BITS) - 1;

  static final String INTERNAL_NAME = "java/lang/GpuAgentBridge";

  private Bridge() {}

  /**
   * Call it once in the life of the JVM. It opens {@code java.lang} to the agent's loader alone.
   */
  public static void install(
      Instrumentation instrumentation,
      IntFunction<@Nullable Object @Nullable []> open,
      Consumer<Object> enter,
      IntFunction<@Nullable UnaryOperator<@Nullable Object>> exit,
      long[] missed,
      @Nullable Throwable[] missedBecause)
      throws IOException, ReflectiveOperationException {
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of(),
        Map.of("java.lang", Set.of(Bridge.class.getModule())),
        Set.of(),
        Map.of());
    String template = BridgeTemplate.class.getName().replace('.', '/');
    ClassWriter renamed = new ClassWriter(0);
    try (InputStream in =
        requireNonNull(Bridge.class.getClassLoader().getResourceAsStream(template + ".class"))) {
      new ClassReader(in)
          .accept(
              new ClassRemapper(
                  new KeptApart(renamed),
                  new SimpleRemapper(Opcodes.ASM9, template, INTERNAL_NAME)),
              0);
    }
    Class<?> bridge =
        MethodHandles.privateLookupIn(Object.class, MethodHandles.lookup())
            .defineClass(renamed.toByteArray());
    Method connect =
        bridge.getDeclaredMethod(
            "connect",
            IntFunction.class,
            Consumer.class,
            IntFunction.class,
            long[].class,
            Throwable[].class);
    connect.setAccessible(true);
    connect.invoke(null, open, enter, exit, missed, missedBecause);
  }

  /**
   * Keeps the JIT compiler from compiling all of the agent again into each method that makes a
   * call, and pads the frame of open.
   */
  private static final class KeptApart extends ClassVisitor {
    /** Compiled code checks for room by its frame's size only if that is over a page. */
    private static final int PADDING_WORDS = 600;

    KeptApart(ClassVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
      if (name.equals("open") || name.startsWith("tell")) {
        method.visitAnnotation("Ljdk/internal/vm/annotation/DontInline;", true).visitEnd();
      }
      return !name.equals("open")
          ? method
          : new MethodVisitor(Opcodes.ASM9, method) {
            @Override
            public void visitMaxs(int maxStack, int maxLocals) {
              super.visitMaxs(maxStack, maxLocals + PADDING_WORDS);
            }
          };
    }
  }
}
