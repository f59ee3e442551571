package dev.gpuagent.it.company;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Steps;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/**
 * Counts the failed runs for every driver, company and arrival. Arguments: a folder, the number of
 * runs of each, and optionally another jar.
 */
public final class CompanyCheck {
  private CompanyCheck() {}

  public static void main(String[] arguments) {
    Steps steps = new Steps(Path.of(arguments[0]));
    int runs = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 3;
    Path jar = arguments.length > 2 ? Path.of(arguments[2]).toAbsolutePath() : Project.JAR;
    for (Driver driver : Driver.values()) {
      for (Company company : Company.values()) {
        for (Arrival arrival : Arrival.values()) {
          steps.step(
              driver + "-" + company + "-" + arrival,
              folder -> {
                int failed = 0;
                for (int i = 0; i < runs; i++) {
                  Path own = Files.createDirectory(folder.resolve("" + i));
                  failed += works(() -> arrival.run(own, jar, driver, company), company) ? 0 : 1;
                }
                System.out.println(failed + " of " + runs + " runs failed");
                assertThat(arrival == Arrival.NEVER ? 0 : failed).isZero();
              });
        }
      }
    }
    steps.exit();
  }

  private static boolean works(Supplier<Result> program, Company company) {
    try {
      Result run = program.get();
      assertThat(run.out()).as(run.err()).isEqualTo(Arrival.output(company));
      assertThat(run.status()).isEqualTo(3);
      return true;
    } catch (AssertionError e) {
      e.getMessage().lines().filter(line -> !line.isBlank()).limit(4).forEach(System.out::println);
      return false;
    }
  }
}
