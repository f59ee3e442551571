package dev.gpuagent.it.frameworks;

import dev.gpuagent.it.service.Kernels;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/**
 * A Spring Boot service that knows neither of OpenTelemetry nor of gpuagent. Each route has a
 * kernel of its own. It opens the device in its first request, and ends with its input.
 */
@RestController
@EnableAutoConfiguration
public class Shop {
  private static String api;

  private final ExecutorService workers = Executors.newFixedThreadPool(4);
  private Kernels kernels;

  public static void main(String[] arguments) throws IOException {
    api = arguments[0];
    SpringApplication.run(Shop.class, arguments);
    System.out.println("ready");
    System.in.read();
    System.exit(0);
  }

  @GetMapping("/orders/{id}")
  String order(@PathVariable("id") int id) {
    // @order
    kernels().launch("score", 1 + id % 3);
    kernels().finish();
    return "order " + id;
  }

  @GetMapping("/search")
  String search() throws InterruptedException, ExecutionException {
    Future<?> first = workers.submit(this::embed);
    workers.submit(this::embed).get();
    first.get();
    return "found";
  }

  @GetMapping("/health")
  String health() {
    return "up";
  }

  private void embed() {
    // @embed
    kernels().launch("embed", 2);
    kernels().finish();
  }

  private synchronized Kernels kernels() {
    kernels = kernels == null ? Kernels.of(api) : kernels;
    return kernels;
  }
}
