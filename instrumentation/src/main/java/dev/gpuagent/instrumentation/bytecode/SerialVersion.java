package dev.gpuagent.instrumentation.bytecode;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.FieldVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * A class's default serialVersionUID, which depends on which of its methods are native. The steps
 * are those of the serialization specification's "Stream Unique Identifiers".
 */
final class SerialVersion extends ClassVisitor {
  private static final String FIELD = "serialVersionUID";
  private static final int CLASS_BITS =
      Modifier.PUBLIC | Modifier.FINAL | Modifier.INTERFACE | Modifier.ABSTRACT;

  private final List<Member> fields = new ArrayList<>();
  private final List<Member> methods = new ArrayList<>();
  private final ClassReader reader;
  private int classAccess;
  private boolean declared;

  private record Member(String name, int access, String descriptor) {}

  private SerialVersion(ClassReader reader) {
    super(Opcodes.ASM9);
    this.reader = reader;
    classAccess = reader.getAccess();
  }

  /** Writes the original's into its changed copy, unless it declares one. */
  static void pin(ClassReader original, ClassVisitor copy) {
    SerialVersion version = new SerialVersion(original);
    original.accept(version, ClassReader.SKIP_CODE);
    if (!version.declared) {
      int hidden =
          Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_FINAL | Opcodes.ACC_SYNTHETIC;
      copy.visitField(hidden, FIELD, "J", null, version.hash()).visitEnd();
    }
  }

  @Override
  public void visitInnerClass(String name, String outer, String simpleName, int access) {
    classAccess = name.equals(reader.getClassName()) ? access : classAccess;
  }

  @Override
  public @Nullable FieldVisitor visitField(
      int access, String name, String descriptor, String signature, Object value) {
    declared |= name.equals(FIELD);
    if (!Modifier.isPrivate(access) || (access & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
      fields.add(new Member(name, access & Modifier.fieldModifiers(), descriptor));
    }
    return null;
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    int counted = name.equals("<clinit>") ? Modifier.STATIC : access & Modifier.methodModifiers();
    if (!Modifier.isPrivate(counted)) {
      methods.add(new Member(name, counted, descriptor.replace('/', '.')));
    }
    return null;
  }

  private long hash() {
    fields.sort(Comparator.comparing(Member::name));
    // The static initialiser, then the constructors, then the rest.
    methods.sort(
        Comparator.comparing((Member method) -> !method.name.startsWith("<"))
            .thenComparing(Member::name)
            .thenComparing(Member::descriptor));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeUTF(reader.getClassName().replace('/', '.'));
      out.writeInt(classAccess & CLASS_BITS);
      for (String name :
          Stream.of(reader.getInterfaces()).map(type -> type.replace('/', '.')).sorted().toList()) {
        out.writeUTF(name);
      }
      for (Member member : Stream.concat(fields.stream(), methods.stream()).toList()) {
        out.writeUTF(member.name);
        out.writeInt(member.access);
        out.writeUTF(member.descriptor);
      }
      byte[] digest = MessageDigest.getInstance("SHA").digest(bytes.toByteArray());
      return ByteBuffer.wrap(digest).order(ByteOrder.LITTLE_ENDIAN).getLong();
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
