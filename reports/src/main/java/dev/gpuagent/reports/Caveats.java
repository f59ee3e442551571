package dev.gpuagent.reports;

import static java.util.stream.Collectors.joining;

import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.Window;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Timing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What a reader must know before trusting the figures. */
public final class Caveats {
  private Caveats() {}

  public static String notOnTimeline(long operations) {
    return Text.counted(operations, "operation is", "operations are")
        + " in all figures, but not on the timeline.";
  }

  static String notMeasured(long operations) {
    return Text.counted(operations, "operation was", "operations were") + " not measured";
  }

  /** The sentence that every text begins with, if its figures are not complete. */
  static Optional<String> incomplete(String subject, Profile profile) {
    List<String> reasons = new ArrayList<>(profile.faults());
    long operations = profile.notMeasured();
    if (operations > 0) {
      String chief =
          profile.missing().stream()
              .filter(missing -> missing.kind().countsOperations())
              .max(Comparator.comparingLong(Profile.Missing::count))
              .orElseThrow()
              .reason();
      reasons.add(notMeasured(operations) + " (" + chief + ")");
    }
    String why = reasons.isEmpty() ? "the recording has no proper end" : String.join("; ", reasons);
    return profile.complete()
        ? Optional.empty()
        : Optional.of(subject + " are not complete: " + why);
  }

  /** All but that sentence. The summary at exit has had less time and memory than a report. */
  static List<String> of(Profile profile, boolean summary) {
    List<String> caveats = new ArrayList<>();
    if (!profile.window().isAll()) {
      caveats.add("These figures cover the run " + profile.window().describe() + ".");
    }
    profile.missing().stream()
        .filter(missing -> missing.kind() != Loss.Kind.FAULT)
        .forEach(missing -> caveats.add(missing.count() + " not measured: " + missing.reason()));
    if (profile.sites().stream().anyMatch(row -> row.missing() > 0)) {
      caveats.add(
          "[partial]: the line launched more than its row measures. Its count says how many more.");
    }
    if (profile.sites().stream().anyMatch(row -> row.inferred() > 0)) {
      caveats.add(
          "[inferred]: a framework's own thread launched it while only this line waited there.");
    }
    if (!profile.folded().isEmpty()) {
      String folded =
          "Detail was folded to stay within memory= or disk=: "
              + String.join(", ", profile.folded());
      caveats.add(folded + (summary ? ". A report may have more." : "."));
      caveats.add(
          "Where a row (others) stands beside a name, it may hold some of that name's work.");
    }
    if (!profile.withoutTimeline().isEmpty()) {
      String times =
          profile.withoutTimeline().stream().map(Window::describe).collect(joining(" and "));
      caveats.add("No timeline " + times + ": only the totals were kept, to stay within disk=.");
    }
    if (profile.isEstimated()) {
      caveats.add(
          "These figures are estimates, as --from or --to falls into a time of which only totals"
              + " were kept. Those are shared out by time.");
    }
    if (profile.omitted() > 0) {
      caveats.add(notOnTimeline(profile.omitted()));
    }
    if (profile.diagnosed() == 0 && profile.operations() > 0) {
      caveats.add(
          summary
              ? "No findings on time were drawn here. A report has them, unless timeline=off."
              : "There are no findings on time or causes of idle time without the timeline.");
    } else if (!profile.hasWholeTimeline()) {
      boolean sampled = summary && profile.diagnosed() < profile.operations() - profile.omitted();
      caveats.add(
          "Findings and causes of idle time rest on %s of the %s operations.%s"
              .formatted(
                  profile.diagnosed(),
                  profile.operations(),
                  sampled ? " Those of a report rest on more." : ""));
    }
    for (String prefix : profile.unmatchedApp()) {
      caveats.add("No call site is under the app prefix " + prefix + ".");
    }
    profile.sites().stream()
        .map(SiteRow::timing)
        .filter(timing -> timing != Timing.DEVICE)
        .distinct()
        .sorted()
        .forEach(timing -> caveats.add(timing.mark + ": " + timing.meaning));
    return caveats;
  }
}
