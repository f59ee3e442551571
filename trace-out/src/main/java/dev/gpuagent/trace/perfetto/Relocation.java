package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Device;
import java.util.function.UnaryOperator;

/**
 * Where a merged trace puts one part.
 *
 * @param machine tells hosts apart
 * @param shiftNs moves its times to the common clock
 * @param devices gives each of its devices under the id that it has on that machine
 */
public record Relocation(int machine, long shiftNs, UnaryOperator<Device> devices) {
  public static final Relocation AS_RECORDED = new Relocation(0, 0, device -> device);
}
