package dev.gpuagent.agent.options;

import dev.gpuagent.model.SiteRules;
import dev.gpuagent.recorder.Budget;
import java.io.File;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the user asked of a recording. Only {@link OptionParser} changes it. */
public final class Options {
  public static final String HELP =
      """
      Usage: java -javaagent:gpuagent.jar[=option,option=value] ...
        file=PATH          the trace; %p is the process id, %h the host, %t the start time in UTC
                           (default gpuagent-%p.pftrace)
        app=PREFIX         classes that may be a call site; repeatable
        skip=PREFIX        classes that may not; repeatable
        stacks=full|off    whether to take a Java stack at each call (default full)
        delay=DURATION     wait this long after a GPU binding loads, as 500ms, 30s or 5m
        duration=DURATION  stop after this long
        paused             record nothing until the command attach
        disk=SIZE|unlimited  the most that the files may take (default 2g); past it the oldest
                           timeline goes, and its totals stay
        maxsize=SIZE       go on in a new file at this size (default 512m; at most disk/4)
        keep=N             keep only the newest N files
        timeline=off       keep totals only: the trace grows with time, not with launches
        memory=SIZE        the budget for the agent's tables and queues (default 48m)
        native=auto|on|off see GPU calls in native code, below any framework (default auto)
        ranges=SOURCE+...|off  what opens ranges beside GpuRange: nvtx, tests (default all)
        hook=CLASS.METHOD  treat more methods as CUDA entry points; * allowed; repeatable
        cupti=PATH|off     the CUPTI library or its folder; off times with CUDA events
        energy=off         do not read power sensors
        prometheus=[HOST:]PORT  serve /metrics there (default host 127.0.0.1)
        otlp[=URL]         push them, and requests' spans, over OTLP; the OTEL_* variables apply
        tmpdir=PATH        where to unpack native code, if the usual folder forbids execution
        quiet              print no summary
        verbose            say what the agent does
        help               show this
      Put a value that has a comma in double quotes.
      """;

  public static final String DEFAULT_FILE = "gpuagent-%p.pftrace";
  public static final long UNLIMITED = Long.MAX_VALUE;

  /** The option {@code native}. */
  public enum NativeMode {
    AUTO,
    ON,
    OFF
  }

  /** What the option {@code ranges} chooses from. */
  public enum RangeSource {
    NVTX,
    OTEL,
    TESTS
  }

  public String file = DEFAULT_FILE;
  public boolean hasFile;
  public final List<String> app = new ArrayList<>();
  public final List<String> skip = new ArrayList<>();
  public final List<String> hooks = new ArrayList<>();
  public boolean stacks = true;
  public long delayNs;

  /** 0 for no end. */
  public long durationNs;

  public boolean paused;
  public long diskBytes = 2L << 30;
  public long maxBytes = 512L << 20;
  public int keep = Integer.MAX_VALUE;
  public long memoryBytes = Budget.DEFAULT_BYTES;
  public boolean timeline = true;
  public NativeMode nativeMode = NativeMode.AUTO;
  public final Set<RangeSource> ranges = new HashSet<>(List.of(RangeSource.values()));

  /** The options that only one GPU API understands. A path is "" for off. */
  public final Map<String, String> forApis = new HashMap<>();

  public boolean energy = true;

  /** Unresolved, as asking for a name can take seconds. */
  public @Nullable InetSocketAddress prometheus;

  /** "" leaves the URL to the OTEL_* variables. */
  public @Nullable String otlp;

  /** False for a recording that only {@code top} looks at. */
  public boolean traced = true;

  public @Nullable File tmpdir;
  public boolean quiet;
  public boolean verbose;
  public boolean help;

  Options() {}

  /** For messages: each line of the help that is about an option begins with its name. */
  static List<String> names() {
    return Pattern.compile("(?m)^ {2}(\\w+)")
        .matcher(HELP)
        .results()
        .map(line -> line.group(1))
        .toList();
  }

  public SiteRules siteRules() {
    return SiteRules.typed(app, skip);
  }
}
