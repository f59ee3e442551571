package dev.gpuagent.agent.cli;

import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.diff.Measure;
import dev.gpuagent.reports.Weight;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads an enum constant in any letter case, and lists the choices as the help spells them. */
record Choice<E extends Enum<E>>(Set<E> choices) implements ITypeConverter<E> {
  static void registerIn(CommandLine commands) {
    Set<Measure> gated = EnumSet.complementOf(EnumSet.of(Measure.IDLE));
    commands
        .registerConverter(Format.class, new Choice<>(EnumSet.allOf(Format.class)))
        .registerConverter(DiffFormat.class, new Choice<>(EnumSet.allOf(DiffFormat.class)))
        .registerConverter(Grouping.class, new Choice<>(EnumSet.allOf(Grouping.class)))
        .registerConverter(Weight.class, new Choice<>(EnumSet.allOf(Weight.class)))
        .registerConverter(Measure.class, new Choice<>(gated));
  }

  @Override
  public E convert(String typed) {
    for (E choice : choices) {
      if (choice.name().equalsIgnoreCase(typed.strip())) {
        return choice;
      }
    }
    String listed = choices.toString().toLowerCase(Locale.ROOT);
    throw new TypeConversionException("'" + typed + "' is not one of " + listed);
  }
}
