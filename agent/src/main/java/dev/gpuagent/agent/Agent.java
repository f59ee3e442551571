package dev.gpuagent.agent;

import dev.gpuagent.agent.options.BadOption;
import dev.gpuagent.agent.options.OptionParser;
import dev.gpuagent.agent.options.Options;
import dev.gpuagent.agent.output.ThisProcess;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.agent.remote.Request;
import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;

/**
 * What the JVM asks of the agent: to start with the program, or to obey the command line or jcmd.
 */
public final class Agent {
  private static @Nullable Profiler instance;

  /** Those of {@code -javaagent}, if it paused. They hold unless a request gives others. */
  private static String pausedOptions = "";

  private Agent() {}

  public static synchronized void premain(String list, Instrumentation instrumentation) {
    if (instance != null) {
      Console.say("the agent is given twice; the second, with its options, is ignored");
      return;
    }
    try {
      Options options = new OptionParser().read(list, "").options();
      if (options.help) {
        Console.print(Options.HELP);
      }
      pausedOptions = options.paused ? list : "";
      instance = new Profiler(instrumentation, GpuApis.all());
      instance.startWithProgram(options);
    } catch (BadOption e) {
      Console.say(e.getMessage() + " - the program runs unprofiled");
    }
  }

  public static synchronized void agentmain(String text, Instrumentation instrumentation) {
    if (instance == null) {
      instance = new Profiler(instrumentation, GpuApis.all());
    }
    String version = ThisProcess.agentVersion();
    Request request = Request.decode(text, version);
    if (request == null) {
      Reply reply = answer(instance, Request.fromJcmd(text.strip(), version));
      Console.print(
          (reply.warnings() + reply.text()).replaceFirst("^(?!gpuagent: |$)", "gpuagent: "));
    } else if (request.version().equals(version)) {
      answer(instance, request).publish(request.token());
    } else {
      String remedy = " loaded: use that version's jar, or restart the JVM";
      Reply.refusal("this JVM has gpuagent " + version + remedy).publish(request.token());
    }
  }

  private static Reply answer(Profiler profiler, Request request) {
    try {
      return switch (request.verb()) {
        case START, START_AND_WAIT -> start(profiler, request);
        case TOP -> profiler.showTop(optionsForTop(), request);
        case STATUS ->
            profiler.status(
                pausedOptions.isEmpty() ? "not recording" : "paused: attach starts a recording");
        case STOP -> profiler.stop(request.recording());
      };
    } catch (BadOption e) {
      return Reply.refusal(String.valueOf(e.getMessage()));
    }
  }

  private static Reply start(Profiler profiler, Request request) throws BadOption {
    OptionParser parser = resumed();
    Options options = parser.options();
    if (!request.folder().isEmpty() && !options.hasFile) {
      parser.set("file", options.file, request.folder());
    }
    parser.read(request.options(), request.folder());
    if (!request.file().isEmpty()) {
      parser.set("file", request.file(), request.folder());
    }
    if (options.help) {
      return Reply.refusal(Options.HELP);
    }
    return options.paused
        ? Reply.refusal("the option paused is for -javaagent: an attach starts recording")
        : profiler.start(options, request);
  }

  private static Options optionsForTop() throws BadOption {
    Options options = resumed().read("delay=0,timeline=off,quiet", "").options();
    options.durationNs = 0;
    options.traced = false;
    return options;
  }

  private static OptionParser resumed() throws BadOption {
    return new OptionParser().read(pausedOptions, "").set("paused", "off", "");
  }
}
