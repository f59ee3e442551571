package dev.gpuagent.trace.perfetto;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.trace.model.Attribute;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The annotations or arguments of one event, from which the known ones are taken. */
final class Attributes {
  private final List<Attribute> remaining = new ArrayList<>();

  Attributes(List<MessageIn> entries, InternReader interned, int intField, int stringField)
      throws IOException {
    for (MessageIn entry : entries) {
      // Annotations and arguments both keep their name in their first field.
      String name = interned.text(entry.number(Proto.Annotation.NAME));
      remaining.add(
          entry.has(stringField)
              ? Attribute.of(name, interned.text(entry.number(stringField)))
              : Attribute.of(name, entry.number(intField)));
    }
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
