package dev.gpuagent.prelink;

import static org.objectweb.asm.Opcodes.F_SAME;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Writes a record's equals and hashCode, with the results that the JDK's would give. */
final class RecordMethods {
  private static final String OBJECT = Type.getDescriptor(Object.class);

  /** Two values of two words each, or one and a sum. */
  private static final int STACK_WORDS = 4;

  private final MethodNode method;
  private final GeneratorAdapter code;
  private final Type record;
  private final List<Handle> components;

  private RecordMethods(MethodNode method, InvokeDynamicInsnNode site) {
    this.method = method;
    code = new GeneratorAdapter(method, method.access, method.name, method.desc);
    record = (Type) site.bsmArgs[0];
    components = Arrays.stream(site.bsmArgs).skip(2).map(Handle.class::cast).toList();
  }

  static boolean canWrite(InvokeDynamicInsnNode site) {
    return site.bsm.getOwner().equals("java/lang/runtime/ObjectMethods")
        && !site.name.equals("toString");
  }

  /** The site is all that the method has. */
  static void write(MethodNode method, InvokeDynamicInsnNode site) {
    method.instructions.clear();
    method.maxStack = STACK_WORDS;
    RecordMethods writer = new RecordMethods(method, site);
    if (site.name.equals("equals")) {
      writer.writeEquals();
    } else {
      writer.writeHashCode();
    }
  }

  private void writeEquals() {
    Label differs = new Label();
    code.loadArg(0);
    code.instanceOf(record);
    code.ifZCmp(GeneratorAdapter.EQ, differs);
    for (Handle component : components) {
      Type type = Type.getType(component.getDesc());
      code.loadThis();
      code.getField(record, component.getName(), type);
      code.loadArg(0);
      code.checkCast(record);
      code.getField(record, component.getName(), type);
      if (!TargetCall.isPrimitive(type)) {
        call(type, "equals", 2, "Z");
        code.ifZCmp(GeneratorAdapter.EQ, differs);
      } else {
        call(type, "compare", 2, "I");
        code.ifZCmp(GeneratorAdapter.NE, differs);
      }
    }
    code.push(true);
    code.returnValue();
    code.mark(differs);
    method.visitFrame(F_SAME, 0, null, 0, null);
    code.push(false);
    code.returnValue();
  }

  private void writeHashCode() {
    code.push(0);
    for (Handle component : components) {
      Type type = Type.getType(component.getDesc());
      code.push(31);
      code.math(GeneratorAdapter.MUL, Type.INT_TYPE);
      code.loadThis();
      code.getField(record, component.getName(), type);
      call(type, "hashCode", 1, "I");
      code.math(GeneratorAdapter.ADD, Type.INT_TYPE);
    }
    code.returnValue();
  }

  /** A static method of the type's wrapper, or else of {@link Objects}. */
  private void call(Type type, String name, int arguments, String result) {
    Class<?> owner =
        switch (type.getSort()) {
          case Type.BOOLEAN -> Boolean.class;
          case Type.CHAR -> Character.class;
          case Type.BYTE -> Byte.class;
          case Type.SHORT -> Short.class;
          case Type.INT -> Integer.class;
          case Type.LONG -> Long.class;
          case Type.FLOAT -> Float.class;
          case Type.DOUBLE -> Double.class;
          default -> Objects.class;
        };
    String parameter = TargetCall.isPrimitive(type) ? type.getDescriptor() : OBJECT;
    code.visitMethodInsn(
        INVOKESTATIC,
        Type.getInternalName(owner),
        name,
        "(" + parameter.repeat(arguments) + ")" + result,
        false);
  }
}
