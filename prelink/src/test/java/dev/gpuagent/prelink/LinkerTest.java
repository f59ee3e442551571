package dev.gpuagent.prelink;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.commons.CodeSizeEvaluator;
import org.objectweb.asm.tree.ClassNode;

class LinkerTest {
  @Test
  void linkedCodeGivesWhatTheJvmsOwnLinkingDoes() throws Exception {
    Map<String, byte[]> files = link(true);
    ClassLoader loader =
        new ClassLoader(null) {
          @Override
          protected Class<?> findClass(String name) {
            return defineClass(name, files.get(name), 0, files.get(name).length);
          }
        };

    Object linked = loader.loadClass(Samples.class.getName()).getConstructor().newInstance();

    assertThat(((Callable<?>) linked).call()).isEqualTo(new Samples().call());
    assertThat(files.values())
        .noneMatch(file -> new String(file, ISO_8859_1).contains("LambdaMetafactory"));
  }

  @Test
  void onlyLargerMethodsOfTheChosenClassesArePadded() throws IOException {
    assertThat(sizeOf("sumOfMany", link(false))).isBetween(101, 324);
    assertThat(sizeOf("sumOfMany", link(true))).isEqualTo(327);
    assertThat(sizeOf("hidden", link(true))).isEqualTo(4);
  }

  @Test
  void aPackGivesItsClassesBack() throws IOException {
    Map<String, byte[]> files = link(true);

    assertThat(ClassPack.read(ClassPack.write(files, name -> name.length() % 2 == 0)))
        .usingRecursiveComparison()
        .isEqualTo(files);
  }

  private static Map<String, byte[]> link(boolean padded) throws IOException {
    Linker linker = new Linker(name -> padded);
    for (Class<?> member : Samples.class.getNestMembers()) {
      try (InputStream in =
          member.getResourceAsStream("/" + member.getName().replace('.', '/') + ".class")) {
        linker.add(in.readAllBytes());
      }
    }
    return linker.link();
  }

  private static int sizeOf(String method, Map<String, byte[]> files) {
    ClassNode type = new ClassNode();
    new ClassReader(files.get(Samples.class.getName())).accept(type, 0);
    CodeSizeEvaluator size = new CodeSizeEvaluator(null);
    type.methods.stream()
        .filter(each -> each.name.equals(method))
        .forEach(each -> each.instructions.accept(size));
    return size.getMinSize();
  }
}
