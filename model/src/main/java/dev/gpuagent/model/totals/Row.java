package dev.gpuagent.model.totals;

import dev.gpuagent.model.Key;
import org.jspecify.annotations.Nullable;

/** The operations of one key that one thread launched. The thread is null where it is not known. */
public record Row(Key key, @Nullable String thread) {}
