package dev.gpuagent.analysis.findings;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The findings for a reader in a hurry: none that is minor, and each problem once. */
public final class Digest {
  private Digest() {}

  /** Takes and gives them in order of rank. */
  public static List<Finding> of(List<Finding> findings, long wallNs) {
    Map<List<?>, List<Finding>> problems = new LinkedHashMap<>();
    for (Finding finding : findings) {
      IdleTime.Reason idle = finding.idle();
      if (!finding.minor()) {
        List<?> key = Arrays.asList(finding.rule(), idle == null ? null : idle.cause());
        problems.computeIfAbsent(key, unused -> new ArrayList<>()).add(finding);
      }
    }
    return problems.values().stream()
        .map(alike -> alike.size() == 1 ? alike.get(0) : merged(alike, wallNs))
        .sorted(Finding.BY_RANK)
        .toList();
  }

  private static Finding merged(List<Finding> alike, long wallNs) {
    Finding chief = alike.get(0);
    String others = Text.counted(alike.size() - 1L, "more place", "more places");
    return new Finding(
        chief.rule(),
        chief.site(),
        Math.min(wallNs, alike.stream().mapToLong(Finding::costNs).sum()),
        alike.stream().anyMatch(Finding::upperBound),
        chief.evidence()
            + (chief.isOnMemory() ? " The like is in " : " The cost includes the like in ")
            + others
            + ".",
        chief.advice(),
        alike.stream()
            .map(
                each ->
                    new Finding.Line(
                        requireNonNullElse(each.chiefFrame(), "(unattributed)"), each.costNs(), ""))
            .toList(),
        false,
        chief.idle());
  }
}
