package dev.gpuagent.it.ide;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.ide.Ide.Configuration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.xml.xpath.XPathExpressionException;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Launches what the run configurations describe, in a checkout whose path has a space. */
class RunConfigurationsIT {
  private static final String ROOT = "my checkout";
  private static final String PACKAGE = "dev.gpuagent.examples.";

  @TempDir Path folder;

  /** Where the IDEs agree, one launch stands for all. */
  static Set<Configuration> commandLines() throws XPathExpressionException {
    Set<Configuration> distinct = new LinkedHashSet<>();
    for (Ide ide : Ide.values()) {
      for (Configuration one : ide.configurations()) {
        distinct.add(
            new Configuration(
                one.projectName(),
                one.mainClass(),
                one.vmArgs(),
                one.cwd().replace(ide.root, ROOT)));
      }
    }
    return distinct;
  }

  @ParameterizedTest
  @EnumSource
  void eachExampleHasOne(Ide ide) throws Exception {
    List<String> examples =
        list(Project.ROOT.resolve("examples/src/main/java/dev/gpuagent/examples")).stream()
            .filter(source -> Project.read(source).contains("void main("))
            .map(source -> PACKAGE + source.getFileName().toString().replace(".java", ""))
            .toList();
    assertThat(ide.configurations())
        .map(Configuration::mainClass)
        .containsExactlyInAnyOrderElementsOf(examples);
  }

  @ParameterizedTest
  @MethodSource("commandLines")
  void itProfilesItsExample(Configuration configuration) throws IOException {
    assertThat(Project.read(Project.ROOT.resolve("examples/pom.xml")))
        .contains("<artifactId>" + configuration.projectName() + "<");
    Path checkout = folder.resolve(ROOT);
    Path jar = checkout.resolve(Project.ROOT.relativize(Project.JAR));
    Files.createDirectories(jar.getParent());
    Files.copy(Project.JAR, jar);
    List<Path> classPath = new ArrayList<>(list(Project.EXAMPLES.resolveSibling("lib")));
    classPath.add(Project.EXAMPLES.resolveSibling("classes"));
    Launch launch =
        new Launch(folder.resolve(configuration.cwd()), configuration.mainClass())
            .flags(configuration.vmArgs().split(" "))
            .first(classPath.toArray(Path[]::new));
    Result run =
        (configuration.mainClass().contains("Cuda") ? launch.onStandIn() : launch)
            .run()
            .succeeded();
    assertThat(run.messages()).isEmpty();
    assertThat(run.err()).containsPattern(PACKAGE + "\\w+\\.\\w+\\(\\w+\\.java:\\d+\\)");
    String trace = "target/" + configuration.mainClass().replace(PACKAGE, "") + ".pftrace";
    assertThat(Report.in(checkout, trace).whole().sites())
        .anyMatch(site -> site.kind().equals("kernel"))
        .allMatch(site -> site.site().startsWith(PACKAGE));
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }
}
