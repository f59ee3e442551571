package dev.gpuagent.reports;

import static java.util.stream.Collectors.joining;

import dev.gpuagent.analysis.Bound;
import dev.gpuagent.analysis.Nsight;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.findings.Finding;
import dev.gpuagent.analysis.findings.IdleTime;
import dev.gpuagent.model.Units;
import org.jspecify.annotations.Nullable;

/** Says what bounds a run, for every format. */
record BoundText(Profile profile, Bound bound) {
  private static final int CAUSES = 3;

  /** Null if no work was timed. */
  static @Nullable BoundText of(Profile profile) {
    Bound bound = Bound.of(profile);
    return bound == null ? null : new BoundText(profile, bound);
  }

  /** Whether the rest is inside one kernel, where no rule can look. */
  boolean isLastWord() {
    return bound.kernel() != null
        && profile.diagnosed() > 0
        && profile.findings().stream().allMatch(Finding::minor);
  }

  String sentences() {
    String share = Units.percent(bound.share(), 1) + " of the time";
    SiteRow kernel = bound.kernel();
    if (kernel != null) {
      return "The run is bound by the kernel %s, which takes %s.%s"
          .formatted(profile.shortNames().of(kernel.label().name()), share, nextStep());
    }
    return bound.kind() == Bound.Kind.HOST
        ? hostSentence(share)
        : "The run is bound by the device, which is busy for %s, most of it with %s."
            .formatted(share, bound.kind() == Bound.Kind.COPIES ? "copies and fills" : "kernels");
  }

  /** Nsight Compute knows only CUDA. */
  @Nullable String command() {
    SiteRow kernel = bound.kernel();
    return kernel == null || !isLastWord() || !kernel.isCuda()
        ? null
        : Nsight.commandFor(
            kernel.label().name(),
            profile.sites().stream().map(row -> row.label().name()).toList());
  }

  /** The chief causes, with their shares of the idle time. */
  String causes() {
    return (profile.hasWholeTimeline() ? "" : "about ")
        + Prose.first(CAUSES, bound.causes()).stream()
            .map(
                part ->
                    Units.percent(part.nanoseconds(), bound.idleNs()) + " " + words(part.cause()))
            .collect(joining(", "));
  }

  void print(Page page) {
    page.line(sentences());
    String command = command();
    if (command != null) {
      page.unbroken("  " + command);
    }
  }

  private String nextStep() {
    if (!isLastWord()) {
      return "";
    }
    return command() == null
        ? " No rule applies: look inside it with the device vendor's kernel profiler."
        : " No rule applies. To look inside it, run Nsight Compute with your JVM's ARGUMENTS, less the agent:";
  }

  private String hostSentence(String share) {
    boolean byHost = !bound.causes().isEmpty() && bound.causes().get(0).cause().isHostWork();
    return (byHost
            ? "The run is bound by the host: the device is idle for "
            : "The run is not bound by the device, which is idle for ")
        + share
        + (bound.causes().isEmpty() ? "." : " (" + causes() + ").");
  }

  private static String words(IdleTime.Cause cause) {
    return cause.label().replace('-', ' ').replace("java", "Java").replace("gc", "GC");
  }
}
