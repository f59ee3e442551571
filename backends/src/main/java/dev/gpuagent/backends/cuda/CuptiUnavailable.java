package dev.gpuagent.backends.cuda;

/** CUPTI cannot be used. The message says why, for the user. */
final class CuptiUnavailable extends Exception {
  private static final long serialVersionUID = 1;

  /** Whether another tool has it, so that no other copy of the library would work either. */
  final boolean isTaken;

  CuptiUnavailable(String reason) {
    this(reason, false);
  }

  CuptiUnavailable(String reason, boolean isTaken) {
    super(reason);
    this.isTaken = isTaken;
  }
}
