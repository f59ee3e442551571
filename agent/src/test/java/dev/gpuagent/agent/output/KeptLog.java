package dev.gpuagent.agent.output;

import dev.gpuagent.recorder.Log;
import java.util.LinkedHashSet;
import java.util.Set;

/** Keeps the warnings. */
final class KeptLog implements Log {
  final Set<String> warnings = new LinkedHashSet<>();

  @Override
  public void warn(String message) {
    warnings.add(message);
  }

  @Override
  public void detail(String message) {}
}
