package dev.gpuagent.recorder;

/** Gathers finished records for the sink, which takes many at the cost of one. For one thread. */
public final class RecordBatch {
  private final RecordSink sink;
  private final Records records = new Records(WaitingCalls.BATCH);
  private int count;

  public RecordBatch(RecordSink sink) {
    this.sink = sink;
  }

  public void add(FlatRecord record) {
    if (count == records.capacity()
        || (count > 0
            && (records.isTimed(0) != record.timed || records.thread(0) != record.thread))) {
      flush();
    }
    records.set(count, record);
    count++;
  }

  /** Hands them over, and none twice, even after a fault. */
  public void flush() {
    int all = count;
    count = 0;
    sink.add(records, 0, all);
  }
}
