package dev.gpuagent.it.natives;

import dev.gpuagent.it.programs.NoGpu;
import java.io.File;
import java.util.Arrays;

/** Has a JNI library, and prints what an agent could have changed. */
public final class NativeButNoGpu {
  public static void main(String[] arguments) {
    System.out.println(Late.lookUps());
    NoGpu.main(arguments);
    System.out.println(Arrays.toString(new File(System.getProperty("java.io.tmpdir")).list()));
  }
}
