package dev.gpuagent.trace.perfetto;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.trace.proto.Perfetto.Totals;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The joules that a folded part holds in place of readings. */
final class EnergyPackets {
  private EnergyPackets() {}

  static void write(StoredEnergy energy, long timeNs, SequenceWriter sequence) {
    sequence.write(
        sequence
            .instant(Names.STORED_ENERGY, "stored energy")
            .with(Names.GPU, energy.device().id())
            .with(Names.SOURCE, energy.source())
            .with(Names.UNSETTLED_NS, timeNs - energy.untilNs())
            .with(Names.MEASURED_NS, energy.measuredNs())
            .with(Names.NOTES, String.join("\n", energy.notes()))
            .withReal(Names.JOULES, energy.joules())
            .withReal(Names.IDLE_JOULES, energy.idleJoules())
            .withReal(Names.OTHER_JOULES, energy.otherJoules())
            .withReal(Names.ERROR_JOULES, energy.errorJoules())
            .at(timeNs)
            .setTotals(Totals.newBuilder().addAllStretches(Series.of(energy.drawn(), timeNs))));
  }

  static StoredEnergy read(Device device, long timeNs, Attributes notes, Totals totals)
      throws IOException {
    return new StoredEnergy(
        device,
        timeNs - notes.takeNumber(Names.UNSETTLED_NS),
        notes.takeTextOrEmpty(Names.SOURCE),
        Series.stretches(totals.getStretchesList(), timeNs),
        requireNonNullElse(notes.joules(Names.IDLE_JOULES), 0.0),
        requireNonNullElse(notes.joules(Names.OTHER_JOULES), 0.0),
        requireNonNullElse(notes.joules(Names.ERROR_JOULES), 0.0),
        notes.takeNumber(Names.MEASURED_NS),
        notes.takeTextOrEmpty(Names.NOTES).lines().toList());
  }

  /** That of an instant of totals. */
  static OperationTotals.@Nullable Energy share(Attributes notes) throws IOException {
    Double joules = notes.joules(Names.JOULES);
    Double error = notes.joules(Names.ERROR_JOULES);
    return joules == null || error == null ? null : new OperationTotals.Energy(joules, error);
  }
}
