package dev.gpuagent.agent.options;

import static java.util.Objects.requireNonNullElse;

import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where metrics go, as people type it. Each gives null for "off". */
final class Endpoints {
  private static final int MAX_PORT = 65_535;
  private static final Pattern ADDRESS =
      Pattern.compile("(?:(\\[[\\p{XDigit}:.]+]|[\\w.-]*)\\s*:\\s*)?(\\d{1,9})");

  private Endpoints() {}

  static @Nullable InetSocketAddress address(String typed) throws BadOption {
    if (isOff(typed)) {
      return null;
    }
    Matcher parts = ADDRESS.matcher(typed);
    if (!parts.matches()) {
      throw new BadOption("'" + typed + "' is not a port such as 9464, 0.0.0.0:9464 or [::1]:9464");
    }
    String host = requireNonNullElse(parts.group(1), "");
    return InetSocketAddress.createUnresolved(
        host.isEmpty() ? "127.0.0.1" : host, port(Integer.parseInt(parts.group(2))));
  }

  /** A URL without a path is a collector's, as in OTEL_EXPORTER_OTLP_ENDPOINT. */
  static @Nullable String url(String typed) throws BadOption {
    if (isOff(typed)) {
      return null;
    } else if (isOneOf(typed, "", "on", "true", "yes")) {
      return "";
    }
    BadOption bad = new BadOption("'" + typed + "' is not a URL such as http://collector:4318");
    try {
      URI url = new URI(typed.contains("://") ? typed : "http://" + typed);
      if (!isOneOf(String.valueOf(url.getScheme()), "http", "https")
          || url.getHost() == null
          || url.getHost().matches("\\d+")
          || url.getRawQuery() != null
          || url.getRawFragment() != null) {
        throw bad;
      }
      port(url.getPort() < 0 ? 1 : url.getPort());
      return url.getScheme().toLowerCase(Locale.ROOT)
          + "://"
          + url.getRawAuthority()
          + (url.getRawPath().length() > 1 ? url.getRawPath() : "/v1/metrics");
    } catch (URISyntaxException e) {
      throw bad;
    }
  }

  static boolean isOff(String typed) {
    return isOneOf(typed, "off", "false", "no");
  }

  private static int port(int number) throws BadOption {
    if (number < 1 || number > MAX_PORT) {
      throw new BadOption("the port must be from 1 to " + MAX_PORT);
    }
    return number;
  }

  private static boolean isOneOf(String typed, String... words) {
    return List.of(words).contains(typed.toLowerCase(Locale.ROOT));
  }
}
