package dev.gpuagent.backends.cuda;

/** CUPTI cannot be used. The message says why, for the user. */
final class CuptiUnavailable extends Exception {
  private static final long serialVersionUID = 1;

  CuptiUnavailable(String reason) {
    super(reason);
  }
}
