package dev.gpuagent.model;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Operations that were launched in one span of a distributed trace.
 *
 * @param site null for those without one, and for those of several lines
 * @param name {@link Text#OTHERS} for several
 * @param device null for several
 */
public record SpanWork(
    long span,
    @Nullable Frame site,
    String name,
    @Nullable Device device,
    long count,
    long gpuNs,
    long bytes,
    long startNs,
    long endNs) {
  /** For one request. */
  public static final int MOST = 32;

  /** It has the first one's span. */
  public SpanWork plus(SpanWork other) {
    return new SpanWork(
        span,
        Objects.equals(site, other.site) ? site : null,
        name.equals(other.name) ? name : Text.OTHERS,
        Objects.equals(device, other.device) ? device : null,
        count + other.count,
        gpuNs + other.gpuNs,
        bytes + other.bytes,
        Math.min(startNs, other.startNs),
        Math.max(endNs, other.endNs));
  }

  public SpanWork under(long parent) {
    return new SpanWork(parent, site, name, device, count, gpuNs, bytes, startNs, endNs);
  }
}
