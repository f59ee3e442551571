package dev.gpuagent.analysis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The work of one member of a {@link Grouping}. A range includes those within it.
 *
 * @param straggler whether it spent much more GPU time than its peers did on the same programs
 * @param slowestProcess for a stage, the process that was a straggler in it
 * @param program for a process, its main class
 */
public record Group(
    String name,
    Totals totals,
    List<SiteShare> sites,
    boolean straggler,
    @Nullable String slowestProcess,
    @Nullable String program) {

  /** A row's part in the group. */
  public record SiteShare(SiteRow.Label label, Totals totals) {}
}
