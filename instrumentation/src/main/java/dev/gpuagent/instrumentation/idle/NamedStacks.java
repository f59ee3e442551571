package dev.gpuagent.instrumentation.idle;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Stacks from {@link Thread#getStackTrace}: those of virtual threads, and all where the jar has no
 * C library. They have names alone, so a frame is the program's if its class is in the main class's
 * package, or under it.
 */
final class NamedStacks {
  private static final Pattern AGENT =
      Pattern.compile("dev\\.gpuagent\\.(agent|backends|instrumentation|recorder)\\..*");
  private static final int MAX_FRAMES = 2048;

  private final String ownPackage;
  private final Map<Frame, Frame> known = new HashMap<>();

  NamedStacks(String programClass) {
    ownPackage = packageOf(programClass);
  }

  Stack describe(StackTraceElement[] elements) {
    if (known.size() > MAX_FRAMES) {
      known.clear();
    }
    List<Frame> frames = new ArrayList<>();
    boolean inAgent = false;
    for (StackTraceElement element : elements) {
      String type = element.getClassName();
      if (type.equals(Stack.BRIDGE) || AGENT.matcher(type).matches()) {
        inAgent = true;
        frames.clear();
      } else if (type.indexOf('/') < 0) {
        Frame frame =
            new Frame(
                type + "." + element.getMethodName(),
                element.getFileName(),
                Math.max(0, element.getLineNumber()),
                originOf(element));
        frames.add(known.computeIfAbsent(frame, Function.identity()));
      }
    }
    boolean inNative = !inAgent && !frames.isEmpty() && elements[0].isNativeMethod();
    return new Stack(new CallPath(frames), inAgent, inNative ? frames.get(0).function() : "");
  }

  private Frame.Origin originOf(StackTraceElement element) {
    String module = requireNonNullElse(element.getModuleName(), "");
    if (module.startsWith("java.") || module.startsWith("jdk.")) {
      return Frame.Origin.PLATFORM;
    }
    String its = packageOf(element.getClassName());
    return (ownPackage.isEmpty() ? its.isEmpty() : its.startsWith(ownPackage))
        ? Frame.Origin.APPLICATION
        : Frame.Origin.LIBRARY;
  }

  private static String packageOf(String type) {
    return type.substring(0, type.lastIndexOf('.') + 1);
  }
}
