package dev.gpuagent.instrumentation.rewrite;

import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/** Moves values between the operand stack and an Object array, without a local variable. */
final class Boxes {
  private Boxes() {}

  /** Replaces the values on the stack with an array of them. */
  static void pack(MethodVisitor code, Type[] types) {
    code.visitIntInsn(Opcodes.SIPUSH, types.length);
    code.visitTypeInsn(Opcodes.ANEWARRAY, "java/lang/Object");
    for (int i = types.length - 1; i >= 0; i--) {
      // value, array -> array, array, value
      int copyBelow = types[i].getSize() == 2 ? Opcodes.DUP_X2 : Opcodes.DUP_X1;
      code.visitInsn(copyBelow);
      code.visitInsn(copyBelow);
      code.visitInsn(Opcodes.POP);
      box(code, types[i]);
      code.visitIntInsn(Opcodes.SIPUSH, i);
      code.visitInsn(Opcodes.SWAP);
      code.visitInsn(Opcodes.AASTORE);
    }
  }

  /** Replaces the array on the stack with its values. */
  static void unpack(MethodVisitor code, Type[] types) {
    for (int i = 0; i < types.length; i++) {
      code.visitInsn(Opcodes.DUP);
      code.visitIntInsn(Opcodes.SIPUSH, i);
      code.visitInsn(Opcodes.AALOAD);
      unbox(code, types[i]);
      // array, value -> value, array
      boolean wide = types[i].getSize() == 2;
      code.visitInsn(wide ? Opcodes.DUP2_X1 : Opcodes.DUP_X1);
      code.visitInsn(wide ? Opcodes.POP2 : Opcodes.POP);
    }
    code.visitInsn(Opcodes.POP);
  }

  /** No value becomes null. */
  static void box(MethodVisitor code, Type type) {
    if (type.getSort() == Type.VOID) {
      code.visitInsn(Opcodes.ACONST_NULL);
    } else if (type.getSort() < Type.ARRAY) {
      String box = boxOf(type);
      code.visitMethodInsn(
          Opcodes.INVOKESTATIC,
          box,
          "valueOf",
          "(" + type.getDescriptor() + ")L" + box + ";",
          false);
    }
  }

  static void unbox(MethodVisitor code, Type type) {
    if (type.getSort() == Type.VOID) {
      code.visitInsn(Opcodes.POP);
    } else if (type.getSort() < Type.ARRAY) {
      code.visitTypeInsn(Opcodes.CHECKCAST, boxOf(type));
      code.visitMethodInsn(
          Opcodes.INVOKEVIRTUAL,
          boxOf(type),
          type.getClassName() + "Value",
          "()" + type.getDescriptor(),
          false);
    } else {
      code.visitTypeInsn(Opcodes.CHECKCAST, type.getInternalName());
    }
  }

  private static String boxOf(Type primitive) {
    String name = primitive.getClassName();
    return switch (primitive.getSort()) {
      case Type.INT -> "java/lang/Integer";
      case Type.CHAR -> "java/lang/Character";
      default -> "java/lang/" + Character.toUpperCase(name.charAt(0)) + name.substring(1);
    };
  }
}
