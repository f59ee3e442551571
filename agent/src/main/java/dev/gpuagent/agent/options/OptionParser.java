package dev.gpuagent.agent.options;

import dev.gpuagent.recorder.Budget;
import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Reads lists of options. A later value replaces an earlier one, unless the option repeats. */
public final class OptionParser {
  private static final long MIN_FILE_BYTES = 16 << 10;
  private static final long MIN_DISK_BYTES = 1 << 20;

  private final Options options = new Options();

  public Options options() {
    return options;
  }

  /** Relative paths start from {@code folder}. */
  public OptionParser read(String list, String folder) throws BadOption {
    for (String item : split(unquote(list))) {
      int equals = item.indexOf('=');
      String last = nameIn(item.substring(item.lastIndexOf(';') + 1));
      if (item.contains(";") && !item.contains("\"") && Options.names().contains(last)) {
        throw new BadOption("bad option '" + item + "': commas separate options, not semicolons");
      }
      if (!item.isBlank()) {
        set(nameIn(item), equals < 0 ? "" : unquote(item.substring(equals + 1)), folder);
      }
    }
    return this;
  }

  public OptionParser set(String name, String value, String folder) throws BadOption {
    try {
      if (apply(name, value, folder)) {
        return this;
      }
    } catch (BadOption e) {
      throw new BadOption("bad option " + name + ": " + e.getMessage());
    } catch (InvalidPathException e) {
      throw new BadOption("bad option " + name + ": " + e.getMessage() + BadOption.localeHint());
    }
    throw BadOption.unknown(name, Options.names());
  }

  private static String nameIn(String item) {
    return item.split("=", 2)[0].strip().toLowerCase(Locale.ROOT);
  }

  /** False if there is no such option. */
  private boolean apply(String name, String value, String folder) throws BadOption {
    switch (name) {
      case "paused" -> options.paused = flag(value);
      case "quiet" -> options.quiet = flag(value);
      case "verbose" -> options.verbose = flag(value);
      case "help" -> options.help = flag(value);
      case "timeline" -> options.timeline = flag(value);
      case "memory" -> options.memoryBytes = budget(Amounts.bytes(required(value)));
      case "energy" -> options.energy = flag(value);
      case "stacks" ->
          options.stacks = isOn(required(value), "full", "off", "on", "true", "false", "yes", "no");
      case "file" -> {
        options.file = filePattern(required(value), folder);
        options.hasFile = true;
      }
      case "native" ->
          options.nativeMode =
              Options.NativeMode.valueOf(
                  choose(required(value), "auto", "on", "off").toUpperCase(Locale.ROOT));
      case "ranges" -> chooseRanges(required(value));
      case "app" -> options.app.add(required(value));
      case "skip" -> options.skip.add(required(value));
      case "hook" -> options.hooks.add(hook(required(value)));
      case "delay" -> options.delayNs = Amounts.nanoseconds(required(value));
      case "duration" ->
          options.durationNs = atLeast(1, Amounts.nanoseconds(required(value)), "more than 0");
      case "disk" -> options.diskBytes = disk(required(value));
      case "maxsize" ->
          options.maxBytes = atLeast(MIN_FILE_BYTES, Amounts.bytes(required(value)), "16k or more");
      case "keep" -> options.keep = (int) atLeast(1, Amounts.count(required(value)), "1 or more");
      case "prometheus" -> options.prometheus = Endpoints.address(required(value));
      case "otlp" -> options.otlp = Endpoints.url(value);
      case "tmpdir" -> options.tmpdir = path(required(value), folder);
      case "cupti" ->
          options.forApis.put(
              name, required(value).equalsIgnoreCase("off") ? "" : path(value, folder).getPath());
      default -> {
        return false;
      }
    }
    return true;
  }

  private void chooseRanges(String value) throws BadOption {
    options.ranges.clear();
    for (String source : value.equalsIgnoreCase("off") ? new String[0] : value.split("\\+", -1)) {
      options.ranges.add(
          Options.RangeSource.valueOf(
              choose(source.strip(), "nvtx", "otel", "tests").toUpperCase(Locale.ROOT)));
    }
  }

  private static String filePattern(String value, String folder) throws BadOption {
    boolean namesFolder = value.endsWith("/") || value.endsWith(File.separator);
    return path(value, folder.replace("%", "%%")) + (namesFolder ? File.separator : "");
  }

  /** No shell expands a ~ in the middle of an argument. */
  private static File path(String value, String folder) throws BadOption {
    boolean inHome =
        value.equals("~") || value.startsWith("~/") || value.startsWith("~" + File.separator);
    String home = System.getProperty("user.home");
    if (inHome && !new File(home).isAbsolute()) {
      throw new BadOption("this user has no home folder for ~ to stand for");
    }
    String name = inHome ? home + value.substring(1) : value;
    // Path checks a name, but fixes the file system's provider. A plain one needs no check.
    return folder.isEmpty() && isPlain(name)
        ? new File(name)
        : Path.of(folder).resolve(name).toFile();
  }

  /** A pattern would cost every JVM some milliseconds. */
  private static boolean isPlain(String name) {
    boolean plain = true;
    for (int at = 0; at < name.length(); at++) {
      char each = name.charAt(at);
      plain &= (each < 128 && Character.isLetterOrDigit(each)) || "_ ./%~+=,@-".indexOf(each) >= 0;
    }
    return plain;
  }

  private static String hook(String value) throws BadOption {
    String dotted = value.replace("::", ".").replace('#', '.').replace('/', '.').replace("()", "");
    if (dotted.lastIndexOf('.') <= 0 || dotted.endsWith(".")) {
      throw new BadOption(
          "'" + value + "' is not a class and a method, such as com.acme.Engine.run");
    }
    return dotted;
  }

  private static boolean flag(String value) throws BadOption {
    return value.isEmpty() || isOn(value, "on", "off", "true", "false", "yes", "no");
  }

  private static boolean isOn(String value, String... valid) throws BadOption {
    return !Endpoints.isOff(choose(value, valid));
  }

  private static String choose(String value, String... valid) throws BadOption {
    String chosen = value.toLowerCase(Locale.ROOT);
    if (!List.of(valid).contains(chosen)) {
      throw new BadOption("'" + value + "' is not one of " + String.join(", ", valid));
    }
    return chosen;
  }

  private static long disk(String value) throws BadOption {
    if (value.equalsIgnoreCase("unlimited")) {
      return Options.UNLIMITED;
    } else if (Character.isLetter(value.charAt(0))) {
      throw new BadOption("'" + value + "' is neither a size such as 500m or 2g, nor unlimited");
    }
    return atLeast(MIN_DISK_BYTES, Amounts.bytes(value), "1m or more, or unlimited");
  }

  private static long budget(long bytes) throws BadOption {
    if (bytes < Budget.MIN_BYTES || bytes > Budget.MAX_BYTES) {
      throw new BadOption("it must be from 1m to 2g");
    }
    return bytes;
  }

  private static long atLeast(long least, long value, String rule) throws BadOption {
    if (value < least) {
      throw new BadOption("it must be " + rule);
    }
    return value;
  }

  private static String required(String value) throws BadOption {
    if (value.isEmpty()) {
      throw new BadOption(
          "it needs a value, after an = (for jcmd, quote the list twice: '\"a=b,c=d\"')");
    }
    return value;
  }

  private static List<String> split(String list) throws BadOption {
    List<String> items = new ArrayList<>();
    boolean quoted = false;
    int start = 0;
    for (int i = 0; i < list.length(); i++) {
      quoted ^= list.charAt(i) == '"';
      if (list.charAt(i) == ',' && !quoted) {
        items.add(list.substring(start, i));
        start = i + 1;
      }
    }
    if (quoted) {
      throw new BadOption("a quotation mark is not closed in the options");
    }
    items.add(list.substring(start));
    return items;
  }

  private static String unquote(String text) {
    String bare = text.strip();
    boolean quoted =
        bare.length() >= 2
            && "\"'".indexOf(bare.charAt(0)) >= 0
            && bare.charAt(bare.length() - 1) == bare.charAt(0);
    return quoted ? bare.substring(1, bare.length() - 1).strip() : bare;
  }
}
