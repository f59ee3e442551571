package dev.gpuagent.it.programs;

import java.util.Scanner;
import java.util.TreeMap;
import java.util.logging.LogManager;
import javax.management.MBeanServerFactory;

/** Does GPU work, waits for its input to end, and prints what a JVM can set up only once. */
public final class Surroundings {
  /** An application server's. */
  public static final class OwnLogManager extends LogManager {}

  public static void main(String[] arguments) {
    new Awkward().plain();
    new Scanner(System.in, "UTF-8").hasNext();
    new TreeMap<>(System.getProperties())
        .forEach(
            (name, value) -> {
              if (!name.toString().startsWith("gpuagent.")) {
                System.out.println(name + "=" + value);
              }
            });
    System.out.println("MBean servers " + MBeanServerFactory.findMBeanServer(null).size());
    System.setProperty("java.util.logging.manager", OwnLogManager.class.getName());
    System.out.println(LogManager.getLogManager().getClass().getSimpleName());
    System.out.println(
        "open " + Object.class.getModule().isOpen("java.lang", Awkward.class.getModule()));
    System.out.println("JNA " + ClassLoader.getSystemResource("com/sun/jna/Native.class"));
  }
}
