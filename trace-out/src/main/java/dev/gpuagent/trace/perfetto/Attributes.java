package dev.gpuagent.trace.perfetto;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Task;
import dev.gpuagent.trace.proto.Perfetto.Annotation;
import dev.gpuagent.trace.proto.Perfetto.Argument;
import dev.gpuagent.trace.proto.Perfetto.Launch;
import dev.gpuagent.trace.proto.Perfetto.TrackEvent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The annotations or arguments of one event. Asking for one takes it out of the {@link #rest}. */
final class Attributes {
  final List<Attribute> rest = new ArrayList<>();
  private final Map<String, Double> reals = new TreeMap<>();

  Attributes(TrackEvent event, InternReader interned) throws IOException {
    for (Annotation entry : event.getAnnotationsList()) {
      String name = interned.text(entry.getNameIid());
      if (entry.hasDoubleValue()) {
        reals.put(name, entry.getDoubleValue());
      }
      rest.add(interned.attribute(name, entry.getStringIid(), entry.getIntValue()));
    }
  }

  Attributes(Launch launch, InternReader interned) throws IOException {
    for (Argument entry : launch.getArgumentsList()) {
      String name = interned.text(entry.getNameIid());
      rest.add(interned.attribute(name, entry.getStringIid(), entry.getIntValue()));
    }
  }

  boolean has(String name) {
    return Attribute.find(rest, name) != null;
  }

  double real(String name) throws IOException {
    double value = reals.getOrDefault(name, 0.0);
    if (!Double.isFinite(value)) {
      throw new IOException("stored energy is malformed");
    }
    return value;
  }

  long number(String name) {
    return take(name).number();
  }

  String text(String name) {
    return requireNonNullElse(optional(name), "");
  }

  @Nullable String optional(String name) {
    return take(name).text();
  }

  <E extends Enum<E>> E constant(String name, E otherwise) {
    String text = optional(name);
    return text == null ? otherwise : Names.parse(text, otherwise);
  }

  @Nullable Task task() {
    String application = optional("spark_application");
    return application == null
        ? null
        : new Task(application, (int) number("spark_stage"), number("spark_task"));
  }

  private Attribute take(String name) {
    Attribute found = Attribute.find(rest, name);
    rest.remove(found);
    return found != null ? found : Attribute.of(name, 0);
  }
}
