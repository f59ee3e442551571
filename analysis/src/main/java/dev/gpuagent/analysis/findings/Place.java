package dev.gpuagent.analysis.findings;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.SiteRules;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a stack leaves the program's own code.
 *
 * @param site the call site
 * @param callee the method that the site called, if the stack goes on
 * @param library the innermost line of a library between the site and the binding
 * @param entry the method through which that library was entered
 * @param isForeign whether the site is itself a framework's, as the stack has no line of the
 *     program's
 */
record Place(
    @Nullable String site,
    @Nullable String callee,
    @Nullable String library,
    @Nullable String entry,
    boolean isForeign) {
  Place(
      @Nullable String site,
      @Nullable String callee,
      @Nullable String library,
      @Nullable String entry) {
    this(site, callee, library, entry, false);
  }

  static final Place UNKNOWN = new Place(null, null, null, null);

  static Place of(CallPath path, SiteRules rules) {
    Frame site = rules.callSite(path);
    if (site == null) {
      return UNKNOWN;
    }
    if (site.isThread()) {
      return new Place(
          site.toString(), null, null, requireNonNullElse(path.library(), "the framework"), true);
    } else if (rules.isFrameworks(site)) {
      Frame outermost =
          path.frames().stream().filter(rules::isFrameworks).reduce(site, (inner, outer) -> outer);
      return new Place(site.toString(), null, null, outermost.function(), true);
    }
    List<Frame> inside =
        path.inside(site).stream().filter(frame -> !frame.function().startsWith("(")).toList();
    List<Frame> library =
        inside.stream().filter(frame -> frame.origin() == Frame.Origin.LIBRARY).toList();
    return new Place(
        site.toString(),
        inside.isEmpty() ? null : inside.get(inside.size() - 1).function(),
        library.isEmpty() ? null : library.get(0).toString(),
        library.isEmpty() ? null : library.get(library.size() - 1).function());
  }

  String method() {
    return site == null ? "" : Frame.functionOf(site);
  }
}
