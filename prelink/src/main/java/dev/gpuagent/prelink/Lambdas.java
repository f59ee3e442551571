package dev.gpuagent.prelink;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * One class for all of a nest's lambdas of one interface, since each class costs time to load. An
 * instance has its lambda's number, and what that captured. It has no static initialiser, which a
 * stack overflow would spoil for good.
 */
final class Lambdas {
  private static final Type OBJECT = Type.getType(Object.class);

  private final ClassNode host;
  private final Type self;
  private final Type implemented;
  private final Method abstractMethod;
  private final List<Site> sites = new ArrayList<>();

  /** The types of the fields, of which the first has the number. */
  private final List<Type> fields = new ArrayList<>(List.of(Type.INT_TYPE));

  /** For each value that it captures, {@code places} has the index of a field. */
  private record Site(InvokeDynamicInsnNode original, List<Integer> places) {}

  Lambdas(ClassNode host, InvokeDynamicInsnNode like) {
    this.host = host;
    implemented = Type.getReturnType(like.desc);
    abstractMethod = new Method(like.name, like.bsmArgs[0].toString());
    int members = host.nestMembers == null ? 0 : host.nestMembers.size();
    self = Type.getObjectType(host.name + "$Lambdas" + members);
    host.visitNestMember(name());
  }

  /** The others are serializable, or need bridges. */
  static boolean canTake(InvokeDynamicInsnNode site) {
    return site.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")
        && site.bsm.getName().equals("metafactory");
  }

  String name() {
    return self.getInternalName();
  }

  /** Gives the instruction that takes the site's place. */
  MethodInsnNode add(InvokeDynamicInsnNode site) {
    List<Integer> places = new ArrayList<>();
    for (Type captured : Type.getArgumentTypes(site.desc)) {
      Type type = TargetCall.isPrimitive(captured) ? captured : OBJECT;
      int place = 1;
      while (place < fields.size() && (places.contains(place) || !fields.get(place).equals(type))) {
        place++;
      }
      if (place == fields.size()) {
        fields.add(type);
      }
      places.add(place);
    }
    sites.add(new Site(site, places));
    return new MethodInsnNode(INVOKESTATIC, name(), "make" + (sites.size() - 1), site.desc);
  }

  byte[] toBytes() {
    ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    out.visit(
        host.version,
        ACC_FINAL | ACC_SYNTHETIC,
        name(),
        null,
        OBJECT.getInternalName(),
        new String[] {implemented.getInternalName()});
    out.visitNestHost(host.name);
    writeConstructor(out);
    for (int number = 0; number < sites.size(); number++) {
      writeFactory(out, number);
    }
    writeAbstractMethod(out);
    return out.toByteArray();
  }

  private Method constructor() {
    return new Method("<init>", Type.VOID_TYPE, fields.toArray(Type[]::new));
  }

  private void writeConstructor(ClassWriter out) {
    GeneratorAdapter code = new GeneratorAdapter(ACC_PRIVATE, constructor(), null, null, out);
    code.loadThis();
    code.invokeConstructor(OBJECT, Method.getMethod("void <init>()"));
    for (int place = 0; place < fields.size(); place++) {
      Type type = fields.get(place);
      out.visitField(ACC_PRIVATE | ACC_FINAL, "field" + place, type.getDescriptor(), null, null);
      code.loadThis();
      code.loadArg(place);
      code.putField(self, "field" + place, type);
    }
    code.returnValue();
    code.endMethod();
  }

  /** A lambda that captures nothing is made once. */
  private void writeFactory(ClassWriter out, int number) {
    Site site = sites.get(number);
    Method factory = new Method("make" + number, site.original.desc);
    GeneratorAdapter code = new GeneratorAdapter(ACC_STATIC, factory, null, null, out);
    if (site.places.isEmpty()) {
      String made = "made" + number;
      out.visitField(ACC_PRIVATE | ACC_STATIC, made, self.getDescriptor(), null, null);
      Label known = new Label();
      code.getStatic(self, made, self);
      code.dup();
      code.ifNonNull(known);
      code.pop();
      construct(code, number);
      code.dup();
      code.putStatic(self, made, self);
      code.mark(known);
    } else {
      construct(code, number);
    }
    code.returnValue();
    code.endMethod();
  }

  private void construct(GeneratorAdapter code, int number) {
    code.newInstance(self);
    code.dup();
    code.push(number);
    for (int place = 1; place < fields.size(); place++) {
      int argument = sites.get(number).places.indexOf(place);
      if (argument >= 0) {
        code.loadArg(argument);
      } else if (TargetCall.isPrimitive(fields.get(place))) {
        code.push(0);
        code.cast(Type.INT_TYPE, fields.get(place));
      } else {
        code.visitInsn(ACONST_NULL);
      }
    }
    code.invokeConstructor(self, constructor());
  }

  private void writeAbstractMethod(ClassWriter out) {
    GeneratorAdapter code = new GeneratorAdapter(ACC_PUBLIC, abstractMethod, null, null, out);
    Label[] cases = Stream.generate(Label::new).limit(sites.size()).toArray(Label[]::new);
    if (cases.length > 1) {
      code.loadThis();
      code.getField(self, "field0", Type.INT_TYPE);
      code.visitTableSwitchInsn(0, cases.length - 1, cases[0], cases);
    }
    for (int number = 0; number < cases.length; number++) {
      code.mark(cases[number]);
      Site site = sites.get(number);
      TargetCall call = new TargetCall(code, (Handle) site.original.bsmArgs[1]);
      for (int place : site.places) {
        code.loadThis();
        code.getField(self, "field" + place, fields.get(place));
        call.pass(fields.get(place), fields.get(place));
      }
      Type[] declared = ((Type) site.original.bsmArgs[2]).getArgumentTypes();
      for (int i = 0; i < declared.length; i++) {
        code.loadArg(i);
        call.pass(abstractMethod.getArgumentTypes()[i], declared[i]);
      }
      call.makeAndReturn(abstractMethod.getReturnType());
    }
    code.endMethod();
  }
}
