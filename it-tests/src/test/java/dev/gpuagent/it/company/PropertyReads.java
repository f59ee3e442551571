package dev.gpuagent.it.company;

import dev.gpuagent.it.programs.CudaDevice;
import dev.gpuagent.it.programs.binding.OpenCl;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import jcuda.driver.JCudaDriver;
import org.jocl.CL;
import org.jocl.CLException;

/**
 * As an agent, it notes the system properties that the JDK reads while it initialises a class, and
 * so never again. As a program, it lists them once it has come as far as its argument says.
 */
public final class PropertyReads extends Properties {
  private static final long serialVersionUID = 1;
  private static final Set<String> FIXED = new TreeSet<>();

  /** Any program with a JNI library has such a class. */
  private static final class Library {
    static native void unused();

    static void load() {}
  }

  public static void premain(String options) {
    // The JVM does as much for any agent, by loading it from its jar.
    Objects.requireNonNull(CLException.class);
    PropertyReads noting = new PropertyReads();
    noting.putAll(System.getProperties());
    isInitialisingTheJdk();
    System.setProperties(noting);
  }

  public static void main(String[] arguments) throws InterruptedException {
    Library.load();
    if (arguments[0].equals("binding")) {
      CL.setExceptionsEnabled(true);
    } else if (arguments[0].equals("opencl")) {
      OpenCl cl = OpenCl.open();
      Object queue = cl.queue(0);
      cl.launch(queue, cl.kernel("add", cl.buffer(1), 1), 1);
      cl.finish(queue);
    } else if (arguments[0].equals("cuda")) {
      CudaDevice gpu = new CudaDevice(0);
      JCudaDriver.cuLaunchKernel(
          gpu.kernel("spin"), 1, 1, 1, 1, 1, 1, 0, null, CudaDevice.spinFor(1000), null);
    }
    // The agent's threads each take a turn.
    Thread.sleep(arguments[0].matches("opencl|cuda") ? 2500 : 0);
    synchronized (FIXED) {
      System.out.println(String.join("\n", FIXED));
    }
  }

  @Override
  public String getProperty(String key) {
    if (isInitialisingTheJdk()) {
      synchronized (FIXED) {
        FIXED.add(key);
      }
    }
    return super.getProperty(key);
  }

  private static boolean isInitialisingTheJdk() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (frame.getMethodName().equals("<clinit>")) {
        return frame.getModuleName() != null;
      }
    }
    return false;
  }
}
