package dev.gpuagent.trace.perfetto;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Task;
import dev.gpuagent.model.Timing;
import dev.gpuagent.trace.proto.Perfetto.Annotation;
import dev.gpuagent.trace.proto.Perfetto.Argument;
import dev.gpuagent.trace.proto.Perfetto.Launch;
import dev.gpuagent.trace.proto.Perfetto.TrackEvent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The annotations or arguments of one event, from which the known ones are taken. */
final class Attributes {
  private static final Map<String, Timing> TIMINGS = Names.index(Timing.class);

  private final List<Attribute> remaining = new ArrayList<>();

  private Map<String, Double> joules = Map.of();

  Attributes(TrackEvent event, InternReader interned) throws IOException {
    for (Annotation entry : event.getAnnotationsList()) {
      String name = interned.text(entry.getNameIid());
      if (entry.hasDoubleValue()) {
        joules = joules.isEmpty() ? new HashMap<>() : joules;
        joules.put(name, entry.getDoubleValue());
      }
      remaining.add(
          entry.hasStringIid()
              ? Attribute.of(name, interned.text(entry.getStringIid()))
              : Attribute.of(name, entry.getIntValue()));
    }
  }

  Attributes(Launch launch, InternReader interned) throws IOException {
    for (Argument entry : launch.getArgumentsList()) {
      String name = interned.text(entry.getNameIid());
      remaining.add(
          entry.hasStringIid()
              ? Attribute.of(name, interned.text(entry.getStringIid()))
              : Attribute.of(name, entry.getIntValue()));
    }
  }

  @Nullable Double joules(String name) throws IOException {
    Double value = joules.get(name);
    if (value != null && !Double.isFinite(value)) {
      throw new IOException("stored energy is malformed");
    }
    return value;
  }

  Timing takeTiming() {
    return TIMINGS.getOrDefault(takeTextOrEmpty(Names.TIMING), Timing.DEVICE);
  }

  @Nullable Task takeTask() {
    String application = takeText(Names.SPARK_APPLICATION);
    return application == null
        ? null
        : new Task(application, (int) takeNumber(Names.SPARK_STAGE), takeNumber(Names.SPARK_TASK));
  }

  long takeNumber(String name) {
    Attribute attribute = take(name);
    return attribute == null ? 0 : attribute.number();
  }

  @Nullable Long takeOptionalNumber(String name) {
    Attribute attribute = take(name);
    return attribute == null ? null : attribute.number();
  }

  @Nullable String takeText(String name) {
    Attribute attribute = take(name);
    return attribute == null ? null : attribute.text();
  }

  String takeTextOrEmpty(String name) {
    return requireNonNullElse(takeText(name), "");
  }

  List<Attribute> rest() {
    return remaining;
  }

  private @Nullable Attribute take(String name) {
    for (int i = 0; i < remaining.size(); i++) {
      if (remaining.get(i).name().equals(name)) {
        return remaining.remove(i);
      }
    }
    return null;
  }
}
