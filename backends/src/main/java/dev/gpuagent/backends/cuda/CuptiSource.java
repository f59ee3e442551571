package dev.gpuagent.backends.cuda;

/** What the timer asks of CUPTI. Only {@link #isCrowded} is for more than one thread at a time. */
interface CuptiSource {
  /** How many buffers CUPTI has asked for. */
  long requested();

  /** Has it give back the buffers whose work is over, or if forced, all. */
  void flush(boolean forced);

  /** What {@link #next} fills. */
  CuptiBuffer buffer();

  /** Takes the oldest buffer that has come back. False if there is none. */
  boolean next();

  /** Whether so many wait to be read that launches should slow down. */
  boolean isCrowded();

  /** The records that CUPTI has dropped since the last call. */
  long takeDropped();

  /** The operations in the buffers that have found no room since the last call. */
  long takeDiscarded();

  /** On CUPTI's clock; 0 if it gives none. */
  long timestamp();

  boolean isTakenOver();

  void disable();
}
