package dev.gpuagent.it.faults;

import dev.gpuagent.it.harness.Payload;
import dev.gpuagent.it.harness.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/**
 * A copy of the agent's jar that calls the {@link Injector} before each call and at each
 * allocation.
 */
final class FaultyJar {
  private static final String INJECTOR = Injector.class.getName().replace('.', '/');

  private FaultyJar() {}

  /** Takes a pattern of classes under dev/gpuagent, and the injector's method. */
  static Path make(Path folder, String classes, String method) throws IOException {
    Path jar = Files.copy(Project.JAR, folder.resolve("faulty.jar"));
    Map<String, byte[]> files = Payload.classesOf(jar);
    // The bridge is the boundary itself, and its copy in java.lang could not see the injector.
    String chosen = "dev/gpuagent/(?!.*BridgeTemplate)(" + classes + ")";
    files.replaceAll(
        (name, file) -> name.replace('.', '/').matches(chosen) ? rewrite(file, method) : file);
    files.put(
        Injector.class.getName(),
        Files.readAllBytes(Project.TEST_CLASSES.resolve(INJECTOR + ".class")));
    Payload.replace(jar, files);
    return jar;
  }

  private static byte[] rewrite(byte[] original, String method) {
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(original)
        .accept(
            new ClassVisitor(Opcodes.ASM9, writer) {
              @Override
              public MethodVisitor visitMethod(
                  int access, String name, String descriptor, String signature, String[] thrown) {
                return new MethodVisitor(
                    Opcodes.ASM9, super.visitMethod(access, name, descriptor, signature, thrown)) {
                  @Override
                  public void visitMethodInsn(
                      int opcode, String owner, String called, String type, boolean isInterface) {
                    // The JDK reserves stack for unlock, which allocates nothing.
                    if (!called.equals("unlock")) {
                      mv.visitMethodInsn(Opcodes.INVOKESTATIC, INJECTOR, method, "()V", false);
                    }
                    mv.visitMethodInsn(opcode, owner, called, type, isInterface);
                  }

                  @Override
                  public void visitIntInsn(int opcode, int operand) {
                    if (opcode == Opcodes.NEWARRAY) {
                      mv.visitMethodInsn(Opcodes.INVOKESTATIC, INJECTOR, method, "()V", false);
                    }
                    mv.visitIntInsn(opcode, operand);
                  }
                };
              }
            },
            0);
    return writer.toByteArray();
  }
}
