package dev.gpuagent.agent.live;

import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Text;
import io.opentelemetry.exporter.internal.FailedExportException;
import io.opentelemetry.exporter.otlp.internal.OtlpConfigUtil;
import io.opentelemetry.sdk.autoconfigure.ResourceConfiguration;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import io.opentelemetry.sdk.autoconfigure.spi.internal.DefaultConfigProperties;
import io.opentelemetry.sdk.common.export.HttpResponse;
import io.opentelemetry.sdk.resources.Resource;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpTimeoutException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What metrics and spans have in common. */
final class Otlp {
  private static final String HTTP = OtlpConfigUtil.PROTOCOL_HTTP_PROTOBUF;

  private Otlp() {}

  static Resource resourceOf(ProcessInfo process) {
    return Resource.getDefault().toBuilder()
        .put("service.name", process.name())
        .put("service.instance.id", process.host() + ":" + process.pid())
        .put("host.name", process.host())
        .put("process.pid", process.pid())
        .build()
        .merge(ResourceConfiguration.createEnvironmentResource());
  }

  /** For the signal "metrics" or "traces". */
  static DefaultConfigProperties configuration(String signal, String url, PushSender sender) {
    String prefix = "otel.exporter.otlp.";
    Map<String, String> given =
        Map.of(prefix + signal + ".endpoint", url, prefix + signal + ".protocol", HTTP);
    DefaultConfigProperties config =
        DefaultConfigProperties.create(Map.of(prefix + "protocol", HTTP), sender)
            .withOverrides(url.isEmpty() ? Map.of() : given);
    String protocol = OtlpConfigUtil.getOtlpProtocol(signal, config);
    if (!protocol.equals(HTTP)) {
      throw new ConfigurationException(
          "the agent speaks " + HTTP + ", not " + protocol + ": give its HTTP port as otlp=URL");
    }
    return config;
  }

  static String reason(@Nullable Throwable failure) {
    if (failure instanceof FailedExportException.HttpExportException http) {
      HttpResponse response = http.getResponse();
      if (response != null) {
        return "it answers with HTTP status " + response.getStatusCode();
      }
    }
    Throwable cause = failure;
    while (cause != null && !(cause instanceof IOException) && cause.getCause() != null) {
      cause = cause.getCause();
    }
    if (cause instanceof ConnectException) {
      return "it cannot be connected to";
    }
    return cause == null || cause instanceof HttpTimeoutException
        ? Exporters.SLOW
        : Text.reason(cause);
  }
}
