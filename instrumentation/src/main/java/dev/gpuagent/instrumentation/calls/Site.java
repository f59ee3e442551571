package dev.gpuagent.instrumentation.calls;

/** An intercepted function of one binding, or a hooked method. */
public record Site(String function, Handler handler, Convention convention) {}
