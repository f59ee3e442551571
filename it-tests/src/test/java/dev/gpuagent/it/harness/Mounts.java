package dev.gpuagent.it.harness;

import static org.assertj.core.api.Assumptions.assumeThat;

import java.nio.file.Path;

/** Small file systems that only one launch sees. */
public final class Mounts {
  private Mounts() {}

  /** Mounts a tmpfs on the folder. Skips the test where users may have no mounts of their own. */
  public static Launch tmpfs(Launch launch, Path folder, String options) {
    folder.toFile().mkdirs();
    String[] words = {
      "unshare",
      "-rm",
      "sh",
      "-c",
      "mount -t tmpfs -o " + options + " none \"$0\" && exec \"$@\"",
      folder.toString(),
      "env"
    };
    assumeThat(new Command(folder, (Object[]) words).run().status()).as("unshare -rm").isZero();
    return launch.through(words);
  }
}
