package dev.gpuagent.analysis.findings;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Repeat;
import org.jspecify.annotations.Nullable;

/** The little that findings keep of a call. */
final class Step {
  final CallStats stats;
  final CallPath path;
  final @Nullable String range;
  final long thread;
  final long startNs;
  final long endNs;
  final long bytes;

  /** What it allocated or released, or the hash of what it compiled. */
  final long handle;

  /** Whether it waits for the device's earlier work. */
  final boolean blocks;

  /** Whether its stack ends in native code that calls other functions too. */
  boolean isOneOfSeveral;

  /** Where the idle time goes that would vanish with this call. */
  AvoidableIdleTime avoidable;

  Step(Call call, CallStats stats) {
    this.stats = stats;
    path = call.caller().path();
    range = call.caller().range();
    thread = call.caller().thread().id();
    startNs = call.startNs();
    endNs = call.endNs();
    bytes = number(call, Attribute.BYTES);
    handle =
        number(call, call.kind() == CallKind.COMPILE ? Attribute.SOURCE_HASH : Attribute.ADDRESS);
    blocks = call.kind() == CallKind.WAIT || call.attributes().contains(Attribute.BLOCKING);
    avoidable =
        Repeat.in(call.attributes()) == Repeat.NO ? stats.avoidable : stats.avoidableByKeeping;
  }

  @Nullable String site() {
    return stats.key.place().site();
  }

  private static long number(Call call, String name) {
    Attribute attribute = Attribute.find(call.attributes(), name);
    return attribute == null ? 0 : attribute.number();
  }
}
