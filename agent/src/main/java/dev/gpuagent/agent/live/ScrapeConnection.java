package dev.gpuagent.agent.live;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A client's connection, which carries one request and one response. It never blocks. */
final class ScrapeConnection {
  private static final int MAX_REQUEST_BYTES = 16 << 10;

  /** The JDK copies each write into a direct buffer, which counts against the program's limit. */
  private static final int WRITE_BYTES = 32 << 10;

  private final SocketChannel channel;
  private final SelectionKey key;
  private final ByteBuffer received = ByteBuffer.allocate(MAX_REQUEST_BYTES);
  private @Nullable String request;
  private byte[] response = {};
  private int sent;
  private Runnable whenSent = () -> {};
  private long waitedNs;

  ScrapeConnection(SocketChannel channel, Selector selector) throws IOException {
    this.channel = channel;
    key = channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
  }

  /** The request's line and headers; null until they are all there, and once it is answered. */
  @Nullable String readRequest() throws IOException {
    if (request == null && response.length == 0) {
      boolean ended = channel.read(received) < 0;
      String text = new String(received.array(), 0, received.position(), ISO_8859_1);
      if (text.contains("\n\r\n") || text.contains("\n\n")) {
        request = text;
        key.interestOps(0);
      } else if (ended || !received.hasRemaining()) {
        throw new EOFException();
      }
    }
    return request;
  }

  void respond(byte[] bytes, Runnable afterwards) {
    request = null;
    response = bytes;
    whenSent = afterwards;
    waitedNs = 0;
    key.interestOps(SelectionKey.OP_WRITE);
  }

  /** Writes what the client takes, and tells whether the whole response is out. */
  boolean write() throws IOException {
    for (int written = 1; written > 0 && sent < response.length; sent += written) {
      written =
          channel.write(
              ByteBuffer.wrap(response, sent, Math.min(WRITE_BYTES, response.length - sent)));
    }
    boolean out = sent > 0 && sent == response.length;
    if (out) {
      whenSent.run();
    }
    return out;
  }

  boolean awaitsResponse() {
    return request != null;
  }

  int responseBytes() {
    return response.length;
  }

  /** Takes a time in which the server was idle, and gives how long this client has made it wait. */
  long addWait(long idleNs) {
    waitedNs += awaitsResponse() ? 0 : idleNs;
    return waitedNs;
  }

  void close() {
    try {
      channel.close();
    } catch (IOException ignored) {
      // The descriptor is given back all the same.
    }
  }
}
