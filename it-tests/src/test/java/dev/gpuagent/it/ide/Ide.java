package dev.gpuagent.it.ide;

import com.google.gson.Gson;
import dev.gpuagent.it.harness.Project;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.xml.sax.InputSource;

/** Reads the run configurations that the repository has for an IDE. */
enum Ide {
  INTELLIJ("$PROJECT_DIR$"),
  VS_CODE("${workspaceFolder}"),
  ECLIPSE("${workspace_loc:gpuagent-parent}");

  /** In VS Code's words. */
  record Configuration(String projectName, String mainClass, String vmArgs, String cwd) {}

  private record LaunchJson(List<Configuration> configurations) {}

  /** How it spells the repository's folder. */
  final String root;

  Ide(String root) {
    this.root = root;
  }

  List<Configuration> configurations() throws XPathExpressionException {
    String option = "//configuration[@type='Application']/option[@name='%s']/@value";
    String attribute = "//stringAttribute[@key='org.eclipse.jdt.launching.%s']/@value";
    return switch (this) {
      case INTELLIJ ->
          fromXml(
              ".run",
              "//module/@name",
              option.formatted("MAIN_CLASS_NAME"),
              option.formatted("VM_PARAMETERS"),
              option.formatted("WORKING_DIRECTORY"));
      case ECLIPSE ->
          fromXml(
              "examples/eclipse",
              attribute.formatted("PROJECT_ATTR"),
              attribute.formatted("MAIN_TYPE"),
              attribute.formatted("VM_ARGUMENTS"),
              attribute.formatted("WORKING_DIRECTORY"));
      case VS_CODE ->
          new Gson()
              .fromJson(Project.read(Project.ROOT.resolve(".vscode/launch.json")), LaunchJson.class)
              .configurations();
    };
  }

  private static List<Configuration> fromXml(
      String folder, String project, String main, String flags, String cwd)
      throws XPathExpressionException {
    List<Configuration> found = new ArrayList<>();
    for (File file : Project.ROOT.resolve(folder).toFile().listFiles()) {
      found.add(
          new Configuration(
              value(file, project), value(file, main), value(file, flags), value(file, cwd)));
    }
    return found;
  }

  private static String value(File file, String query) throws XPathExpressionException {
    return XPathFactory.newInstance()
        .newXPath()
        .evaluate(query, new InputSource(file.toURI().toString()));
  }
}
