package dev.gpuagent.backends.cuda;

import java.io.File;
import org.jspecify.annotations.Nullable;

/**
 * The option {@code cupti}.
 *
 * @param path null to search for it
 */
public record CuptiChoice(boolean wanted, @Nullable File path) {
  public static final CuptiChoice SEARCH = new CuptiChoice(true, null);
  public static final CuptiChoice OFF = new CuptiChoice(false, null);
}
