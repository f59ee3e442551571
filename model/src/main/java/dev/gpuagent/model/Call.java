package dev.gpuagent.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call from Java, with the device operations that it caused.
 *
 * @param error how the call failed, or null when it did not
 * @param sequel true when the call was already reported, and this only adds operations to it
 */
public record Call(
    Caller caller,
    String name,
    CallKind kind,
    long startNs,
    long endNs,
    @Nullable String error,
    List<Attribute> attributes,
    List<Operation> operations,
    boolean sequel)
    implements Event {

  /** Further operations go into sequels, so that one event stays small. */
  public static final int MAX_OPERATIONS = 512;

  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }

  @Override
  public long latestNs() {
    return endNs;
  }

  @Override
  public long operationCount() {
    return operations.size();
  }
}
