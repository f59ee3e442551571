package dev.gpuagent.agent.live;

import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.OwnThreads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Serves a bounded number of clients on the caller's thread; the others wait in the system's
 * backlog, where they cost the program nothing. The JDK's server can be bounded only by system
 * properties, which it reads once, for the program's servers too.
 */
final class ScrapeServer {
  private static final int MAX_CLIENTS = 32;
  private static final int MAX_HELD_BYTES = 4 << 20;
  private static final int BACKLOG = 1024;
  private static final long POLL_MS = 200;

  // How long a client may take to ask, and again to read. The server's own work does not count, so
  // load never costs a prompt client its answer.
  private static final long PATIENCE_NS = 30_000_000_000L;
  private static final long CROWDED_PATIENCE_NS = 1_000_000_000;

  private final Selector selector;
  private final ServerSocketChannel listener;
  private final Responder responder;
  private final List<ScrapeConnection> clients = new ArrayList<>();

  interface Responder {
    void respond(String request, ScrapeConnection client) throws IOException;
  }

  private ScrapeServer(Selector selector, ServerSocketChannel listener, Responder responder) {
    this.selector = selector;
    this.listener = listener;
    this.responder = responder;
  }

  /** Returns with the port and every descriptor given back. */
  static void serve(InetSocketAddress address, Responder responder, BooleanSupplier wanted)
      throws IOException {
    try (Selector selector = Selector.open();
        ServerSocketChannel listener = ServerSocketChannel.open()) {
      listener.socket().bind(address, BACKLOG);
      new ScrapeServer(selector, listener, responder).run(wanted);
    }
  }

  private void run(BooleanSupplier wanted) throws IOException {
    SelectionKey accepting = listener.configureBlocking(false).register(selector, 0);
    try {
      while (wanted.getAsBoolean()) {
        try {
          accepting.interestOps(clients.size() < MAX_CLIENTS ? SelectionKey.OP_ACCEPT : 0);
          long idleNs = select();
          long patienceNs =
              clients.size() < MAX_CLIENTS && hasRoom() ? PATIENCE_NS : CROWDED_PATIENCE_NS;
          for (ScrapeConnection client : List.copyOf(clients)) {
            advance(client, client.addWait(idleNs) > patienceNs);
          }
          accept();
        } catch (RuntimeException | Error fault) {
          if (!Faults.isPassing(fault)) {
            throw fault;
          }
          OwnThreads.pause(POLL_MS * 1_000_000);
        }
      }
    } finally {
      clients.forEach(ScrapeConnection::close);
    }
  }

  /** Gives the time for which there was nothing to do. */
  private long select() throws IOException {
    if (hasRoom() && clients.stream().anyMatch(ScrapeConnection::awaitsResponse)) {
      selector.selectNow(key -> {});
      return 0;
    }
    // A program that interrupts every thread must not make it spin.
    Thread.interrupted();
    long startNs = System.nanoTime();
    selector.select(key -> {}, POLL_MS);
    return System.nanoTime() - startNs;
  }

  private void advance(ScrapeConnection client, boolean overdue) {
    boolean keep = false;
    try {
      String request = client.readRequest();
      if (request != null && hasRoom()) {
        responder.respond(request, client);
      }
      keep = !client.write() && (request != null || !overdue);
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
    return clients.stream().mapToLong(ScrapeConnection::responseBytes).sum() < MAX_HELD_BYTES;
  }

  private void accept() {
    try {
      for (SocketChannel channel;
          clients.size() < MAX_CLIENTS && (channel = listener.accept()) != null; ) {
        admit(channel);
      }
    } catch (IOException outOfDescriptors) {
      OwnThreads.pause(POLL_MS * 1_000_000);
    }
  }

  private void admit(SocketChannel channel) throws IOException {
    try {
      clients.add(new ScrapeConnection(channel, selector));
    } catch (IOException | RuntimeException | Error fault) {
      channel.close();
      throw fault;
    }
  }
}
