package dev.gpuagent.instrumentation.bytecode;

import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/** Writes the instructions that call the bridge. They have no branch, and so need no stack map. */
record BridgeCalls(MethodVisitor code, int function) {
  /** The most that these put on the stack, beyond a call's own arguments. */
  static final int EXTRA_STACK = 5;

  private static final String SLOTS = "[Ljava/lang/Object;";
  private static final String OBJECT = "Ljava/lang/Object;";

  /**
   * Shows the arguments on the stack to the bridge, and leaves those that it gives back.
   *
   * @param slots the first local variable that the method does not use
   * @return the first that this does not use either
   */
  int enter(Type[] arguments, int slots) {
    if (arguments.length == 0 || arguments.length > Bridge.MAX_ARGUMENTS) {
      open(new Type[0]);
      call("enter", "(" + SLOTS + ")V");
      return slots;
    }
    int[] locals = new int[arguments.length + 1];
    locals[0] = slots + 1;
    for (int i = 0; i < arguments.length; i++) {
      locals[i + 1] = locals[i] + arguments[i].getSize();
    }
    for (int i = arguments.length - 1; i >= 0; i--) {
      code.visitVarInsn(arguments[i].getOpcode(Opcodes.ISTORE), locals[i]);
    }
    open(arguments);
    code.visitVarInsn(Opcodes.ASTORE, slots);
    for (int i = 0; i < arguments.length; i++) {
      if (!isReal(arguments[i])) {
        call("put", "(" + SLOTS + "I" + load(slots, i, arguments[i], locals[i]) + ")V");
      }
    }
    code.visitVarInsn(Opcodes.ALOAD, slots);
    call("enter", "(" + SLOTS + ")V");
    for (int i = 0; i < arguments.length; i++) {
      takeBack(slots, i, arguments[i], locals[i]);
    }
    return locals[arguments.length];
  }

  /** Replaces the result on the stack. */
  void exit(Type result) {
    if (result.getSort() == Type.INT || result.getSort() == Type.LONG) {
      exit(result.getDescriptor());
    } else if (result.getSort() >= Type.ARRAY) {
      exit(OBJECT);
      code.visitTypeInsn(Opcodes.CHECKCAST, result.getInternalName());
    } else {
      code.visitInsn(Opcodes.ACONST_NULL);
      exit(OBJECT);
      code.visitInsn(Opcodes.POP);
    }
  }

  /** Shows the result or the exception that is on the stack, and leaves it there. */
  void exitShowing() {
    code.visitInsn(Opcodes.DUP);
    exit(OBJECT);
    code.visitInsn(Opcodes.POP);
  }

  private void exit(String descriptor) {
    code.visitLdcInsn(function);
    call("exit", "(" + descriptor + "I)" + descriptor);
  }

  private void open(Type[] arguments) {
    long signature = 1L << arguments.length;
    for (int i = 0; i < arguments.length; i++) {
      signature |= arguments[i].getSort() < Type.ARRAY ? 1L << i : 0;
    }
    code.visitLdcInsn(function);
    code.visitLdcInsn(signature);
    call("open", "(IJ)" + SLOTS);
  }

  /** Pushes the slots, the place and the argument, and gives the argument's type in the bridge. */
  private String load(int slots, int index, Type type, int local) {
    code.visitVarInsn(Opcodes.ALOAD, slots);
    code.visitIntInsn(Opcodes.BIPUSH, index + 1);
    code.visitVarInsn(type.getOpcode(Opcodes.ILOAD), local);
    if (type.getSort() <= Type.INT) {
      code.visitInsn(Opcodes.I2L);
    }
    return type.getSort() < Type.ARRAY ? "J" : OBJECT;
  }

  private void takeBack(int slots, int index, Type type, int local) {
    if (isReal(type)) {
      code.visitVarInsn(type.getOpcode(Opcodes.ILOAD), local);
      return;
    }
    String carried = load(slots, index, type, local);
    call("get", "(" + SLOTS + "I" + carried + ")" + carried);
    if (type.getSort() <= Type.INT) {
      code.visitInsn(Opcodes.L2I);
    } else if (type.getSort() >= Type.ARRAY) {
      code.visitTypeInsn(Opcodes.CHECKCAST, type.getInternalName());
    }
  }

  /** No handler reads one. */
  private static boolean isReal(Type type) {
    return type.getSort() == Type.FLOAT || type.getSort() == Type.DOUBLE;
  }

  private void call(String method, String descriptor) {
    code.visitMethodInsn(Opcodes.INVOKESTATIC, Bridge.INTERNAL_NAME, method, descriptor, false);
  }
}
