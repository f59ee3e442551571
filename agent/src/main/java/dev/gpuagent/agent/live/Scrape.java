package dev.gpuagent.agent.live;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.prometheus.metrics.exporter.common.PrometheusHttpExchange;
import io.prometheus.metrics.exporter.common.PrometheusHttpRequest;
import io.prometheus.metrics.exporter.common.PrometheusHttpResponse;
import io.prometheus.metrics.exporter.common.PrometheusScrapeHandler;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One HTTP request and its response, in memory. Prometheus's library chooses the format. */
final class Scrape
    implements PrometheusHttpExchange, PrometheusHttpRequest, PrometheusHttpResponse {
  private static final Pattern REQUEST_LINE =
      Pattern.compile("(\\S+) (?:http://[^/ ]*+)?(/[^? ]*+)\\??(\\S*) HTTP/1\\.\\d");

  private final List<String> lines;
  private final Matcher request;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();
  private int status;

  /** Takes the request's line and headers. */
  Scrape(String head) {
    lines = head.lines().toList();
    request = REQUEST_LINE.matcher(lines.get(0));
  }

  /** The whole response. */
  byte[] answer(PrometheusScrapeHandler handler) throws IOException {
    boolean wellFormed = request.matches();
    if (wellFormed && getRequestPath().startsWith("/metrics")) {
      handler.handleRequest(this);
    } else {
      status = wellFormed ? 404 : 400;
    }
    headers.putIfAbsent("Content-Length", Integer.toString(body.size()));
    headers.put("Connection", "close");
    StringBuilder head = new StringBuilder("HTTP/1.1 " + status + (isServed() ? " OK" : " Error"));
    headers.forEach((name, value) -> head.append("\r\n").append(name).append(": ").append(value));
    ByteArrayOutputStream response = new ByteArrayOutputStream();
    response.writeBytes(head.append("\r\n\r\n").toString().getBytes(ISO_8859_1));
    if (wellFormed && !getMethod().equals("HEAD")) {
      body.writeTo(response);
    }
    return response.toByteArray();
  }

  boolean isServed() {
    return status == 200;
  }

  @Override
  public String getMethod() {
    return request.group(1);
  }

  @Override
  public String getRequestPath() {
    return request.group(2);
  }

  @Override
  public String getQueryString() {
    return request.group(3);
  }

  @Override
  public Enumeration<String> getHeaders(String name) {
    return Collections.enumeration(
        lines.stream()
            .filter(line -> line.regionMatches(true, 0, name + ":", 0, name.length() + 1))
            .map(line -> line.substring(name.length() + 1).strip())
            .toList());
  }

  @Override
  public void setHeader(String name, String value) {
    headers.put(name, value);
  }

  @Override
  public OutputStream sendHeadersAndGetBody(int statusCode, int contentLength) {
    status = statusCode;
    return body;
  }

  @Override
  public PrometheusHttpRequest getRequest() {
    return this;
  }

  @Override
  public PrometheusHttpResponse getResponse() {
    return this;
  }

  @Override
  public void handleException(IOException failure) throws IOException {
    throw failure;
  }

  @Override
  public void handleException(RuntimeException failure) {
    status = 500;
    headers.clear();
    body.reset();
  }

  @Override
  public void close() {}
}
