package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.instrumentation.bytecode.Bridge;
import java.util.Objects;

/**
 * An intercepted function of one binding, or a hooked method.
 *
 * @param api the place of its API among a session's back ends
 */
public record Intercepted(String name, Handler handler, Convention convention, int api) {
  /** The {@link #stake} of a call that gives no device work. */
  public static final int CALL = 0;

  /** The stake of a call that gives this API's devices work. */
  public static int workOf(int api) {
    return Objects.checkIndex(api + 1, Bridge.STAKE_MASK + 1);
  }

  /** The number under which a call is counted that goes unrecorded. */
  public int stake() {
    return handler.causesWork() ? workOf(api) : CALL;
  }

  /** Its API's bit for {@code Mailbox.claim}. */
  public int claim() {
    return 1 << workOf(api);
  }
}
