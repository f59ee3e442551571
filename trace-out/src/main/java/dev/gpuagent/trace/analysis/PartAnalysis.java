package dev.gpuagent.trace.analysis;

import dev.gpuagent.trace.findings.Timeline;
import dev.gpuagent.trace.model.Call;
import dev.gpuagent.trace.model.CallPath;
import dev.gpuagent.trace.model.CallSites;
import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.model.DeviceFound;
import dev.gpuagent.trace.model.EnergyCharge;
import dev.gpuagent.trace.model.Event;
import dev.gpuagent.trace.model.GcPause;
import dev.gpuagent.trace.model.Loss;
import dev.gpuagent.trace.model.Operation;
import dev.gpuagent.trace.model.OperationKind;
import dev.gpuagent.trace.model.PartSink;
import dev.gpuagent.trace.model.ProcessInfo;
import dev.gpuagent.trace.model.SensorInfo;
import dev.gpuagent.trace.model.SensorSample;
import dev.gpuagent.trace.model.SiteRules;
import dev.gpuagent.trace.model.Task;
import dev.gpuagent.trace.model.UnattributedWork;
import dev.gpuagent.trace.model.Work;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Books the events of one part into its {@link Analysis}. */
public final class PartAnalysis implements PartSink {
  private static final int MAX_ACCOUNTS = 50_000;

  private final Analysis analysis;
  private final ProcessInfo process;
  private final CallSites sites;
  private final Timeline timeline;
  private final long shiftNs;
  private final Map<Device, DeviceBook> books = new LinkedHashMap<>();
  private final Map<AccountKey, Account> accounts = new HashMap<>();
  private final List<EnergyCharge> charges = new ArrayList<>();

  private long missingOperations;

  private record AccountKey(
      CallPath path,
      OperationKind kind,
      String name,
      Device device,
      @Nullable String range,
      @Nullable String application,
      int stage) {}

  PartAnalysis(
      Analysis analysis, ProcessInfo process, SiteRules rules, Timeline timeline, long shiftNs) {
    this.analysis = analysis;
    this.process = process;
    this.sites = new CallSites(rules);
    this.timeline = timeline;
    this.shiftNs = shiftNs;
  }

  @Override
  public void accept(Event event) {
    if (event instanceof Call call) {
      String site = sites.of(call.caller().path());
      timeline.add(call, site);
      if (call.error() != null && !call.sequel()) {
        analysis.countFailure(site, call.name(), call.error());
      }
      for (Operation operation : call.operations()) {
        book(operation, call);
      }
    } else if (event instanceof UnattributedWork work) {
      timeline.addUnattributed(work.operation());
      book(work.operation(), null);
    } else if (event instanceof SensorSample sample) {
      timeline.add(sample);
      book(sample.device())
          .add(
              this,
              new SensorSample(
                  sample.device(), sample.timeNs() + shiftNs, sample.quantity(), sample.value()));
    } else if (event instanceof SensorInfo info) {
      book(info.device())
          .add(
              this,
              new SensorInfo(
                  info.device(),
                  info.timeNs() + shiftNs,
                  info.instantWindowNs(),
                  info.averageWindowNs(),
                  info.absentBecause()));
    } else if (event instanceof GcPause pause) {
      timeline.add(pause);
    } else if (event instanceof Loss loss) {
      analysis.count(loss);
      missingOperations += loss.kind() == Loss.Kind.UNRECORDED ? 0 : loss.count();
    } else if (event instanceof DeviceFound found) {
      // Fixes the order of devices, but does not hold up the energy of one this part never uses.
      analysis.device(process, found.device());
    }
  }

  @Override
  public void end(boolean complete) {
    timeline.drain();
    accounts.clear();
    // A loss names no device.
    books.values().forEach(book -> book.addMissing(missingOperations));
    books.forEach(
        (device, book) ->
            book.leave(this)
                .forEach(
                    (account, share) -> {
                      SiteRow.Key key = account.row.key();
                      charges.add(
                          new EnergyCharge(
                              device,
                              account.path,
                              key.kind(),
                              key.name(),
                              share.joules(),
                              share.errorJoules()));
                    }));
    analysis.partEnded(complete);
  }

  /** The energy that was shared out when this part ended. */
  public List<EnergyCharge> charges() {
    return charges;
  }

  private void book(Operation operation, @Nullable Call call) {
    Work work = operation.work();
    Device device = operation.queue().device();
    Task task = call == null ? null : call.caller().task();
    AccountKey key =
        new AccountKey(
            call == null ? CallPath.NONE : call.caller().path(),
            work.kind(),
            work.name(),
            device,
            call == null ? null : call.caller().range(),
            task == null ? null : task.application(),
            task == null ? 0 : task.stage());
    if (accounts.size() >= MAX_ACCOUNTS) {
      accounts.clear();
    }
    Account account = accounts.computeIfAbsent(key, this::open);
    long startNs = operation.startNs() + shiftNs;
    account.add(startNs, operation.durationNs(), work.bytes());
    account.row.time(operation, call);
    book(device).add(account, startNs, operation.durationNs());
  }

  private Account open(AccountKey key) {
    SiteRow row = analysis.row(new SiteRow.Key(sites.of(key.path), key.kind, key.name));
    String processName = process.host() + " pid " + process.pid();
    List<Totals> ledgers = new ArrayList<>(List.of(row.totals(), row.stack(key.path)));
    Set<GroupBook> groups = new LinkedHashSet<>();
    groups.add(book(key.device).group);
    groups.add(analysis.group(Grouping.HOST, process.host()));
    groups.add(analysis.group(Grouping.PROCESS, processName));
    if (key.application != null) {
      GroupBook stage = analysis.group(Grouping.STAGE, key.application + " stage " + key.stage);
      groups.add(stage);
      ledgers.add(stage.processes.get(processName));
    }
    for (String range = key.range; range != null; range = outerRange(range)) {
      groups.add(analysis.group(Grouping.RANGE, range));
    }
    for (GroupBook group : groups) {
      ledgers.add(group.totals);
      ledgers.add(group.sites.get(row.key()));
    }
    return new Account(row, key.path, ledgers);
  }

  private static @Nullable String outerRange(String range) {
    int slash = range.lastIndexOf('/');
    return slash > 0 ? range.substring(0, slash) : null;
  }

  private DeviceBook book(Device device) {
    DeviceBook book = books.get(device);
    if (book == null) {
      book = analysis.device(process, device);
      book.join();
      books.put(device, book);
    }
    return book;
  }
}
