package dev.gpuagent.trace.findings;

import org.jspecify.annotations.Nullable;

/**
 * Something to change in the program.
 *
 * @param rule its name, which scripts depend on
 */
public record Finding(
    String rule, @Nullable String site, long costNs, String evidence, String advice) {}
