package dev.gpuagent.instrumentation.bytecode;

import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.SerialVersionUIDAdder;

/** A class's default serialVersionUID depends on which of its methods are native. */
final class SerialVersion extends SerialVersionUIDAdder {
  private SerialVersion(ClassVisitor next) {
    super(Opcodes.ASM9, next);
  }

  /** The class with its present serialVersionUID written down, so that it can be changed. */
  static byte[] pinned(byte[] original) {
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(original).accept(new SerialVersion(writer), 0);
    return writer.toByteArray();
  }

  @Override
  protected void addSVUID(long value) {
    int hidden =
        Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_FINAL | Opcodes.ACC_SYNTHETIC;
    cv.visitField(hidden, "serialVersionUID", "J", null, value).visitEnd();
  }
}
