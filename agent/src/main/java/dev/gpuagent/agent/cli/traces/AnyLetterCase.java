package dev.gpuagent.agent.cli.traces;

import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;

/** Lets a command's flags be typed in any letter case. */
final class AnyLetterCase implements IModelTransformer {
  @Override
  public CommandSpec transform(CommandSpec command) {
    return command.optionsCaseInsensitive(true);
  }
}
