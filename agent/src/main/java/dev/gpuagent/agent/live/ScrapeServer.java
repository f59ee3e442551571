package dev.gpuagent.agent.live;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.OwnThreads;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Serves a bounded number of clients on the caller's thread; the others wait in the system's
 * backlog, where they cost the program nothing. The JDK's server can be bounded only by system
 * properties, which it reads once, for the program's servers too.
 */
final class ScrapeServer {
  private static final int CLIENTS = 32;
  private static final int BACKLOG = 1024;
  private static final long POLL_MS = 200;
  private static final int REQUEST_BYTES = 16 << 10;

  /** The JDK copies each write into a direct buffer, which counts against the program's limit. */
  private static final int WRITE_BYTES = 32 << 10;

  // How long a client may take to ask, and again to read. The server's own work does not count, so
  // load never costs a prompt client its answer.
  private static final long PATIENCE_NS = 30_000_000_000L;
  private static final long CROWDED_PATIENCE_NS = 1_000_000_000;

  private final Selector selector;
  private final long heapBytes;
  private final Responder responder;
  private final List<Client> clients = new ArrayList<>();
  private final ByteBuffer incoming = ByteBuffer.allocate(REQUEST_BYTES);

  record Response(ByteBuffer bytes, Runnable whenSent) {}

  interface Responder {
    /** Takes the request's line and headers. */
    Response respond(String request) throws IOException;
  }

  /** A connection, which carries one request and one response. It never blocks. */
  private final class Client {
    final SocketChannel channel;
    final SelectionKey key;
    String request = "";
    boolean asked;
    @Nullable Response response;
    long waitedNs;

    Client(SocketChannel channel) throws IOException {
      this.channel = channel;
      key = channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
    }

    boolean awaitsResponse() {
      return asked && response == null;
    }

    /** False once it has its response, or has kept the server waiting for too long. */
    boolean advance(long idleNs, long patienceNs) throws IOException {
      waitedNs += awaitsResponse() ? 0 : idleNs;
      if (!asked) {
        read();
      }
      if (awaitsResponse() && hasRoom()) {
        response = responder.respond(request);
        waitedNs = 0;
        key.interestOps(SelectionKey.OP_WRITE);
      }
      return (response == null || !write(response)) && (awaitsResponse() || waitedNs <= patienceNs);
    }

    private void read() throws IOException {
      boolean ended = channel.read(incoming.clear().limit(REQUEST_BYTES - request.length())) < 0;
      request += new String(incoming.array(), 0, incoming.position(), ISO_8859_1);
      asked = request.contains("\n\r\n") || request.contains("\n\n");
      if (asked) {
        key.interestOps(0);
      } else if (ended || request.length() == REQUEST_BYTES) {
        throw new EOFException();
      }
    }

    /** Writes what the client takes, and tells whether all is out. */
    private boolean write(Response answer) throws IOException {
      ByteBuffer bytes = answer.bytes;
      while (bytes.position() < bytes.capacity()) {
        if (channel.write(bytes.limit(Math.min(bytes.capacity(), bytes.position() + WRITE_BYTES)))
            == 0) {
          return false;
        }
      }
      answer.whenSent.run();
      return true;
    }

    void close() {
      try {
        channel.close();
      } catch (IOException ignored) {
        // The descriptor is given back all the same.
      }
    }
  }

  private ScrapeServer(Selector selector, long heapBytes, Responder responder) {
    this.selector = selector;
    this.heapBytes = heapBytes;
    this.responder = responder;
  }

  /**
   * Returns with the port and every descriptor given back. No response is made while those that
   * wait to be read take {@code heapBytes}.
   */
  static void serve(
      InetSocketAddress address, long heapBytes, Responder responder, BooleanSupplier wanted)
      throws IOException {
    try (Selector selector = Selector.open();
        ServerSocketChannel listener = ServerSocketChannel.open()) {
      listener.socket().bind(address, BACKLOG);
      new ScrapeServer(selector, heapBytes, responder).run(listener, wanted);
    }
  }

  private void run(ServerSocketChannel listener, BooleanSupplier wanted) throws IOException {
    SelectionKey accepting = listener.configureBlocking(false).register(selector, 0);
    try {
      while (wanted.getAsBoolean()) {
        try {
          accepting.interestOps(clients.size() < CLIENTS ? SelectionKey.OP_ACCEPT : 0);
          long idleNs = select();
          long patienceNs =
              clients.size() < CLIENTS && hasRoom() ? PATIENCE_NS : CROWDED_PATIENCE_NS;
          List.copyOf(clients).forEach(client -> advance(client, idleNs, patienceNs));
          accept(listener);
        } catch (RuntimeException | Error fault) {
          if (!Faults.isPassing(fault)) {
            throw fault;
          }
          OwnThreads.pause(POLL_MS * 1_000_000);
        }
      }
    } finally {
      clients.forEach(Client::close);
    }
  }

  /** Gives the time for which there was nothing to do. */
  private long select() throws IOException {
    if (hasRoom() && clients.stream().anyMatch(Client::awaitsResponse)) {
      selector.selectNow(key -> {});
      return 0;
    }
    // A program that interrupts every thread must not make it spin.
    Thread.interrupted();
    long startNs = System.nanoTime();
    selector.select(key -> {}, POLL_MS);
    return System.nanoTime() - startNs;
  }

  private void advance(Client client, long idleNs, long patienceNs) {
    boolean keep = false;
    try {
      keep = client.advance(idleNs, patienceNs);
    } catch (IOException ignored) {
      // The client has gone.
    } finally {
      if (!keep) {
        clients.remove(client);
        client.close();
      }
    }
  }

  private boolean hasRoom() {
    return clients.stream()
            .mapToLong(client -> client.response == null ? 0 : client.response.bytes.capacity())
            .sum()
        < heapBytes;
  }

  private void accept(ServerSocketChannel listener) {
    try {
      for (SocketChannel channel;
          clients.size() < CLIENTS && (channel = listener.accept()) != null; ) {
        try {
          clients.add(new Client(channel));
        } catch (IOException | RuntimeException | Error fault) {
          channel.close();
          throw fault;
        }
      }
    } catch (IOException outOfDescriptors) {
      OwnThreads.pause(POLL_MS * 1_000_000);
    }
  }
}
