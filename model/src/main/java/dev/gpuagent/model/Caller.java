package dev.gpuagent.model;

import org.jspecify.annotations.Nullable;

/**
 * Who made a call.
 *
 * @param range the open ranges, as {@link RangePaths} joins them
 */
public record Caller(
    JavaThread thread, CallPath path, @Nullable String range, @Nullable Task task) {}
