package dev.gpuagent.analysis.energy;

import org.jspecify.annotations.Nullable;

/**
 * What a live view adds to one key's counter.
 *
 * @param watts what its work drew lately while it ran, at the best guess
 */
public record EnergyGain(double joules, @Nullable Double watts) {}
