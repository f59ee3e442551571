package dev.gpuagent.backends.cuda;

/** Follows a native call, on the same thread and with no blocking in between. */
public interface Ending {
  void end();
}
