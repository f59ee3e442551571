package dev.gpuagent.prelink;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Replaces the invokedynamic of lambdas, and of records' equals and hashCode, with plain code. The
 * JVM would generate a class or two for each in the program's time, and then compile the generator.
 */
public final class Prelink {
  private final Map<String, ClassNode> classes = new TreeMap<>();

  /** By the host of their nest, and their interface. */
  private final Map<List<String>, Lambdas> lambdas = new LinkedHashMap<>();

  private final String padded;

  private Prelink(String padded) {
    this.padded = padded;
  }

  /**
   * Takes the root of a class path, the folder in it whose classes are to be rewritten, and a
   * pattern for the names of those that get {@link Padding}.
   */
  public static void main(String[] arguments) throws IOException {
    Path root = Path.of(arguments[0]);
    Prelink prelink = new Prelink(arguments[2]);
    try (Stream<Path> files = Files.walk(root.resolve(arguments[1]))) {
      for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
        ClassNode type = new ClassNode();
        new ClassReader(Files.readAllBytes(file)).accept(type, 0);
        prelink.classes.put(type.name, type);
      }
    }
    prelink.classes.values().forEach(prelink::link);
    for (ClassNode type : prelink.classes.values()) {
      ClassWriter writer = new ClassWriter(0);
      type.accept(writer);
      Files.write(root.resolve(type.name + ".class"), writer.toByteArray());
    }
    for (Lambdas each : prelink.lambdas.values()) {
      Files.write(root.resolve(each.name() + ".class"), each.toBytes());
    }
  }

  private void link(ClassNode type) {
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode instruction : method.instructions.toArray()) {
        if (instruction instanceof InvokeDynamicInsnNode site) {
          if (Lambdas.canTake(site)) {
            method.instructions.set(site, lambdasFor(type, site).add(site));
          } else if (RecordMethods.canWrite(site)) {
            RecordMethods.write(method, site);
          }
        }
      }
      if (type.name.matches(padded)) {
        Padding.addTo(method);
      }
    }
  }

  private Lambdas lambdasFor(ClassNode type, InvokeDynamicInsnNode site) {
    String host = requireNonNullElse(type.nestHostClass, type.name);
    Type implemented = Type.getReturnType(site.desc);
    return lambdas.computeIfAbsent(
        List.of(host, implemented.getInternalName(), site.bsmArgs[0].toString()),
        key -> new Lambdas(requireNonNull(classes.get(host)), site));
  }
}
