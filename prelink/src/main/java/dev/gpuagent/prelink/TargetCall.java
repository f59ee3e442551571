package dev.gpuagent.prelink;

import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.H_NEWINVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/** Writes the call of a lambda's body or a referenced method, with Java's conversions. */
final class TargetCall {
  private static final Type OBJECT = Type.getType(Object.class);

  private final GeneratorAdapter code;
  private final Handle target;
  private final Deque<Type> parameters;

  TargetCall(GeneratorAdapter code, Handle target) {
    this.code = code;
    this.target = target;
    parameters = new ArrayDeque<>(List.of(Type.getArgumentTypes(target.getDesc())));
    if (target.getTag() == H_NEWINVOKESPECIAL) {
      code.newInstance(owner());
      code.dup();
    } else if (target.getTag() != H_INVOKESTATIC) {
      parameters.addFirst(owner());
    }
  }

  static boolean isPrimitive(Type type) {
    return type.getSort() < Type.ARRAY;
  }

  /** Makes the value on the stack the next argument. */
  void pass(Type erased, Type declared) {
    convert(erased, declared, parameters.remove());
  }

  void makeAndReturn(Type wanted) {
    boolean constructs = target.getTag() == H_NEWINVOKESPECIAL;
    // Within a nest, a private method is called like any other.
    int onInstance = target.isInterface() ? INVOKEINTERFACE : INVOKEVIRTUAL;
    code.visitMethodInsn(
        constructs ? INVOKESPECIAL : target.getTag() == H_INVOKESTATIC ? INVOKESTATIC : onInstance,
        target.getOwner(),
        target.getName(),
        target.getDesc(),
        target.isInterface());
    if (wanted.getSort() != Type.VOID) {
      Type result = constructs ? owner() : Type.getReturnType(target.getDesc());
      convert(result, result, wanted);
    }
    code.returnValue();
  }

  private Type owner() {
    return Type.getObjectType(target.getOwner());
  }

  private void convert(Type erased, Type declared, Type wanted) {
    if (isPrimitive(erased) && isPrimitive(wanted)) {
      code.cast(erased, wanted);
    } else if (isPrimitive(erased)) {
      code.valueOf(erased);
    } else if (isPrimitive(wanted) && declared.equals(Type.getType(Character.class))) {
      code.unbox(Type.CHAR_TYPE);
      code.cast(Type.CHAR_TYPE, wanted);
    } else if (isPrimitive(wanted)) {
      code.unbox(wanted);
    } else if (!wanted.equals(erased) && !wanted.equals(OBJECT)) {
      // Even upwards, as the verifier would otherwise load both classes.
      code.checkCast(wanted);
    }
  }
}
