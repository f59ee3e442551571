package dev.gpuagent.agent.live;

import dev.gpuagent.recorder.OwnThreads;
import io.opentelemetry.common.ComponentLoader;
import io.opentelemetry.exporter.sender.jdk.internal.JdkHttpSender;
import io.opentelemetry.sdk.common.export.Compressor;
import io.opentelemetry.sdk.common.export.HttpSender;
import io.opentelemetry.sdk.common.export.HttpSenderConfig;
import io.opentelemetry.sdk.common.export.HttpSenderProvider;
import io.opentelemetry.sdk.common.export.RetryPolicy;
import java.lang.reflect.Constructor;
import java.net.URI;
import java.net.http.HttpClient;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * OpenTelemetry's sender on an HTTP client that can be closed. On Java 17, the one that it makes
 * itself keeps its threads and descriptors until a collection finds it.
 */
final class PushSender implements HttpSenderProvider, ComponentLoader, AutoCloseable {
  private final ExecutorService threads =
      Executors.newCachedThreadPool(task -> OwnThreads.create("gpuagent-push", task));
  private @Nullable HttpClient client;

  /** The agent's class loader lists no services, so that it never finds the program's. */
  @Override
  public <T> Iterable<T> load(Class<T> type) {
    return type.isInstance(this) ? List.of(type.cast(this)) : List.of();
  }

  @Override
  public HttpSender createSender(HttpSenderConfig config) {
    try {
      // The agent's own copy of the class, whose constructor with a client is not public.
      Constructor<JdkHttpSender> constructor =
          JdkHttpSender.class.getDeclaredConstructor(
              HttpClient.class,
              URI.class,
              String.class,
              Compressor.class,
              Duration.class,
              Supplier.class,
              RetryPolicy.class,
              ExecutorService.class,
              long.class);
      constructor.setAccessible(true);
      client = newClient(config);
      return constructor.newInstance(
          client,
          config.getEndpoint(),
          config.getContentType(),
          config.getCompressor(),
          config.getTimeout(),
          config.getHeadersSupplier(),
          config.getRetryPolicy(),
          threads,
          config.getMaxResponseBodySize());
    } catch (ReflectiveOperationException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private HttpClient newClient(HttpSenderConfig config) throws GeneralSecurityException {
    HttpClient.Builder builder =
        HttpClient.newBuilder().executor(threads).connectTimeout(config.getConnectTimeout());
    SSLContext tls = config.getSslContext();
    if (tls == null && "http".equals(config.getEndpoint().getScheme())) {
      // The JDK's default context would fix the program's trust store and key store.
      tls = SSLContext.getInstance("TLS");
      tls.init(null, new TrustManager[0], null);
    }
    if (tls != null) {
      builder.sslContext(tls);
    }
    List<String> protocols = config.getEnabledProtocols();
    if (protocols != null && !protocols.isEmpty()) {
      builder.sslParameters(new SSLParameters(null, protocols.toArray(String[]::new)));
    }
    return builder.build();
  }

  /** From Java 21 the sender closes the client. Before, an interrupt of its selector does. */
  @Override
  public void close() {
    threads.shutdownNow();
    if (client != null && !(client instanceof AutoCloseable)) {
      String selector =
          client.toString().replaceFirst(".*\\((\\d+)\\)", "HttpClient-$1-SelectorManager");
      // It is in the group of the thread that made the client, which is this one.
      Thread[] group = new Thread[2 * Thread.activeCount()];
      for (int i = Thread.enumerate(group) - 1; i >= 0; i--) {
        if (group[i].getName().equals(selector)) {
          group[i].interrupt();
        }
      }
    }
  }
}
