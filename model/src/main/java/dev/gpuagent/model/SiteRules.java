package dev.gpuagent.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The class name prefixes of the options {@code app} and {@code skip}. */
public record SiteRules(List<String> app, List<String> skip) {
  public static final SiteRules DEFAULT = new SiteRules(List.of(), List.of());

  /** The frame that stands for the path in reports, or null when no frame qualifies. */
  public @Nullable Frame callSite(CallPath path) {
    Frame application = null;
    Frame library = null;
    for (Frame frame : path.frames()) {
      if (isUnder(skip, frame)) {
        continue;
      }
      if (frame.origin() != Frame.Origin.PLATFORM && isUnder(app, frame)) {
        return frame;
      }
      if (application == null && frame.origin() == Frame.Origin.APPLICATION) {
        application = frame;
      } else if (library == null && frame.origin() == Frame.Origin.LIBRARY) {
        library = frame;
      }
    }
    return application != null ? application : library;
  }

  /** The same, spelled as in a stack trace. */
  public @Nullable String siteOf(CallPath path) {
    Frame site = callSite(path);
    return site == null ? null : site.toString();
  }

  /** Whether it is the program's own code. */
  public boolean isProgram(Frame frame) {
    return frame.origin() == Frame.Origin.APPLICATION
        || (frame.origin() == Frame.Origin.LIBRARY && isUnder(app, frame));
  }

  /** Whether it is the code of a framework that uses a GPU for the program. */
  public boolean isFrameworks(Frame frame) {
    return frame.origin() == Frame.Origin.LIBRARY
        && !isProgram(frame)
        && isUnder(Frameworks.PACKAGES, frame);
  }

  /** Each list that is empty here is the other's. */
  public SiteRules or(SiteRules other) {
    return new SiteRules(app.isEmpty() ? other.app : app, skip.isEmpty() ? other.skip : skip);
  }

  /** Takes prefixes as people type them: also {@code com/acme} and {@code com.acme.*}. */
  public static SiteRules typed(List<String> app, List<String> skip) {
    return new SiteRules(prefixes(app), prefixes(skip));
  }

  private static List<String> prefixes(List<String> typed) {
    return typed.stream()
        .map(each -> each.strip().replace('/', '.').replaceFirst("\\*+$", ""))
        .filter(prefix -> !prefix.isEmpty())
        .toList();
  }

  private static boolean isUnder(List<String> prefixes, Frame frame) {
    for (String prefix : prefixes) {
      if (frame.function().startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
