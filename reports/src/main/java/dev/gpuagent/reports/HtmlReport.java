package dev.gpuagent.reports;

import static dev.gpuagent.reports.Json.ascii;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuagent.analysis.Profile;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One page that needs no network: the template, with the files that it names and the data. */
public final class HtmlReport {
  private static final Pattern INCLUDE = Pattern.compile("\\{\\{([\\w./]+)}}");

  private HtmlReport() {}

  public static void write(Profile profile, PrintWriter out) throws IOException {
    String template = resource("page.html");
    Matcher include = INCLUDE.matcher(template);
    int copied = 0;
    for (; include.find(); copied = include.end()) {
      out.append(template, copied, include.start());
      String name = include.group(1);
      String script = name.equals("data") ? embed(HtmlData.of(profile).toString()) : resource(name);
      out.print(ascii(script));
    }
    out.append(template, copied, template.length());
  }

  /** With no "less than" left, no name can end the script element. */
  static String embed(String json) {
    return ascii(json).replace("<", "\\u003c");
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = HtmlReport.class.getResourceAsStream(name)) {
      if (in == null) {
        throw new IOException("the jar lacks " + name + ", a part of the HTML report");
      }
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
