package dev.gpuagent.prelink;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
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
final class Linker {
  private final Predicate<String> isPadded;
  private final Map<String, ClassNode> classes = new TreeMap<>();

  /** By the host of their nest, and their interface and its method. */
  private final Map<List<String>, Lambdas> lambdas = new LinkedHashMap<>();

  /** The test takes a class's name with dots, and tells whether it gets {@link Padding}. */
  Linker(Predicate<String> isPadded) {
    this.isPadded = isPadded;
  }

  /** All classes of its nest must come too. */
  void add(byte[] file) {
    ClassNode type = new ClassNode();
    new ClassReader(file).accept(type, 0);
    classes.put(type.name, type);
  }

  /** Gives the class files by their names with dots. */
  Map<String, byte[]> link() {
    for (ClassNode type : classes.values()) {
      type.methods.forEach(method -> link(type, method));
    }
    Map<String, byte[]> files = new TreeMap<>();
    for (ClassNode type : classes.values()) {
      ClassWriter writer = new ClassWriter(0);
      type.accept(writer);
      files.put(type.name.replace('/', '.'), writer.toByteArray());
    }
    lambdas.values().forEach(each -> files.put(each.name().replace('/', '.'), each.toBytes()));
    return files;
  }

  private void link(ClassNode type, MethodNode method) {
    // The JVM looks up each name in a class file, and only a debugger needs these.
    method.localVariables = null;
    method.visibleLocalVariableAnnotations = null;
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (instruction instanceof InvokeDynamicInsnNode site) {
        if (Lambdas.canTake(site)) {
          method.instructions.set(site, lambdasFor(type, site).add(site));
        } else if (RecordMethods.canWrite(site)) {
          RecordMethods.write(method, site);
        }
      }
    }
    if (isPadded.test(type.name.replace('/', '.'))) {
      Padding.addTo(method);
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
