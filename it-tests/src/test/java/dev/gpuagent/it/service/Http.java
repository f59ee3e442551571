package dev.gpuagent.it.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;

/** Talks to the servers that a test has started on this machine. */
public final class Http {
  static final String HOST = "127.0.0.1";

  private Http() {}

  public static int freePort() {
    try (ServerSocket socket = listen()) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 50, InetAddress.getByName(HOST));
  }

  /** "" unless it is answered with success. */
  public static String get(int port, String path) {
    return get(port, path, "*/*");
  }

  static String get(int port, String path, String accepted) {
    try {
      HttpURLConnection connection =
          (HttpURLConnection)
              URI.create("http://" + HOST + ":" + port + path).toURL().openConnection();
      connection.setRequestProperty("Accept", accepted);
      connection.setReadTimeout(120_000);
      try (InputStream in = connection.getInputStream()) {
        return new String(in.readAllBytes(), UTF_8);
      }
    } catch (IOException notThere) {
      return "";
    }
  }
}
