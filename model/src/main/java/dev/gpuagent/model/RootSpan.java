package dev.gpuagent.model;

import org.jspecify.annotations.Nullable;

/**
 * The span with which a request began in this process.
 *
 * @param sampled whether the program sends its trace on
 * @param service under which name it does, if that is known
 */
public record RootSpan(String traceId, long id, boolean sampled, @Nullable String service) {}
