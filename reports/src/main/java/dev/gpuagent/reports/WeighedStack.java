package dev.gpuagent.reports;

import dev.gpuagent.analysis.Memory;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.findings.IdleTime;
import dev.gpuagent.model.CallPath;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * A stack of a flame graph.
 *
 * @param leaf a kernel, a cause of idle time, or a kind of memory
 * @param stackless stands for the path if that is empty
 */
record WeighedStack(String leaf, CallPath path, String stackless, ToLongFunction<Weight> weights) {
  /** Idle time and memory have stacks of their own. */
  static List<WeighedStack> of(Profile profile, Weight weight) {
    List<WeighedStack> all = new ArrayList<>();
    if (weight == Weight.IDLE) {
      for (IdleTime idle : profile.idle()) {
        IdleTime.Reason reason = idle.reason();
        String site = reason.nextSite() != null ? reason.nextSite() : reason.site();
        String stackless = "(no stack)" + (site == null ? "" : " before " + site);
        idle.stacks()
            .forEach(
                (path, ns) ->
                    all.add(new WeighedStack(reason.cause().label(), path, stackless, any -> ns)));
      }
    } else if (weight.isMemory()) {
      for (Memory.Stack stack : profile.memory().stacks()) {
        ToLongFunction<Weight> bytes =
            by -> (by == Weight.LIVE ? stack.live() : stack.atPeak()).bytes();
        all.add(
            new WeighedStack(
                stack.kind().label() + " memory", stack.path(), Prose.site(null), bytes));
      }
    } else {
      for (SiteRow row : profile.sites()) {
        String site = Prose.site(row.label().site());
        row.stacks()
            .forEach(
                (path, sum) ->
                    all.add(new WeighedStack(row.label().name(), path, site, by -> by.of(sum))));
      }
    }
    return all;
  }
}
