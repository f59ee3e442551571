package dev.gpuagent.instrumentation.stack;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.Frameworks;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Tells the program's own frames from its libraries and its host, and those from the JDK and the
 * bindings.
 */
public final class Origins {
  /**
   * Code that only starts the program. Where one of these has the main class, its jar is not it.
   */
  private static final List<String> LAUNCHERS =
      List.of(
          "org.apache.spark.",
          "org.springframework.boot.loader.",
          "org.apache.maven.",
          "org.codehaus.plexus.",
          "org.codehaus.mojo.",
          "org.gradle.",
          "worker.org.gradle.",
          "org.junit.",
          "junit.",
          "org.testng.",
          "com.intellij.",
          "org.eclipse.jdt.",
          "org.apache.catalina.",
          "com.sun.tools.javac.");

  private static final List<String> LANGUAGES =
      List.of(
          "scala.",
          "kotlin.",
          "clojure.",
          "groovy.",
          "org.codehaus.groovy.",
          "org.apache.groovy.",
          "jdk.internal.reflect.",
          "jdk.proxy");

  /** Ways into native code, whose frames lie between a native hook and the program. */
  private static final List<String> BRIDGES =
      List.of(
          "com.sun.jna.",
          "jnr.ffi.",
          "com.kenai.jffi.",
          "jogamp.",
          "com.jogamp.common.",
          "com.jogamp.opencl.",
          "org.bytedeco.javacpp.",
          "org.bytedeco.opencl.",
          "org.bytedeco.cuda.");

  private final Predicate<String> isBindingPackage;
  private final Predicate<String> isHooked;
  private final String mainClassName = MainClass.name();

  /** Empty, unless the program is an example that lives below a framework's package. */
  private final String mainPackage =
      isUnder(Frameworks.PACKAGES, mainClassName) || isUnder(BRIDGES, mainClassName)
          ? mainClassName.substring(0, mainClassName.lastIndexOf('.') + 1)
          : "";

  private final boolean launched = isUnder(LAUNCHERS, mainClassName);
  private final Home main = Home.of(launched ? null : MainClass.load(mainClassName));

  /** Many prefixes tell this. The value refers to nothing that could keep a recording alive. */
  private final ClassValue<Frame.Origin> byName =
      new ClassValue<>() {
        @Override
        protected Frame.Origin computeValue(Class<?> type) {
          return atMost(type, type.getName() + ".");
        }
      };

  public Origins(Predicate<String> isBindingPackage, Predicate<String> isHooked) {
    this.isBindingPackage = isBindingPackage;
    this.isHooked = isHooked;
  }

  /** Takes the innermost frame first. */
  CallPath describe(List<NamedFrame> stack) {
    Home own = launched ? main : ownHome(stack);
    List<Frame> frames = new ArrayList<>(stack.size());
    for (NamedFrame frame : stack) {
      Class<?> type = frame.type();
      String function = frame.function();
      int line = Math.max(0, frame.line());
      KotlinLines.Inlined inlined = KotlinLines.find(type, frame.file(), line);
      if (inlined != null) {
        String inner = inlined.className() + ".inlined";
        frames.add(
            new Frame(
                inner,
                inlined.file(),
                inlined.line(),
                originOfInlined(inlined.typeSeenBy(type), inner, own)));
      }
      frames.add(
          new Frame(
              function,
              frame.file(),
              inlined == null ? line : inlined.callerLine(),
              frame.isNative()
                  ? Frame.Origin.PLATFORM
                  : originOf(type, byName.get(type), function, own)));
    }
    return new CallPath(frames);
  }

  /**
   * That of the main class, unless it is only the host of a plugin or a script further in, and so
   * on.
   */
  private Home ownHome(List<NamedFrame> stack) {
    Home own = main;
    boolean calledByOwn = false;
    boolean reflective = false;
    boolean calledByJmh = false;
    for (int i = stack.size() - 1; i >= 0; i--) {
      NamedFrame frame = stack.get(i);
      Class<?> type = frame.type();
      if (byName.get(type) == Frame.Origin.PLATFORM || isHooked.test(frame.function())) {
        reflective |= type == Method.class;
        calledByJmh |= isJmhs(type);
        continue;
      }
      Home home = Home.of(type);
      // A generated class, such as a proxy, has no lines.
      boolean written = frame.line() > 0 || !home.location().isEmpty();
      if (written
          && !home.equals(own)
          && (calledByJmh
              || home.isGuestOf(own)
              || (calledByOwn
                  && !own.isGuestOf(home)
                  && (reflective || own.holdsSupertypeOf(type))))) {
        own = home;
      } else if (home.equals(main) && frame.isLambda()) {
        // The main program has only handed a callback to code that it loaded.
        own = main;
      }
      calledByOwn = home.equals(own);
      reflective = false;
      calledByJmh = false;
    }
    return own;
  }

  private Frame.Origin originOfInlined(Class<?> type, String function, Home own) {
    return originOf(type, atMost(type, function), function, own);
  }

  private Frame.Origin originOf(Class<?> type, Frame.Origin atMost, String function, Home own) {
    if (atMost == Frame.Origin.PLATFORM || isHooked.test(function)) {
      return Frame.Origin.PLATFORM;
    }
    Home home = Home.of(type);
    return (launched ? isLaunchedProgram(home) : home.equals(own)) ? atMost : Frame.Origin.LIBRARY;
  }

  boolean isJdksOrBindings(Class<?> type) {
    return isJdk(type) || isBindingPackage.test(type.getPackageName());
  }

  /** The nearest to the program that such code can be, wherever it lies. */
  private Frame.Origin atMost(Class<?> type, String name) {
    if (isJdksOrBindings(type)
        || isUnder(LANGUAGES, name)
        || isBorrowed(BRIDGES, name)
        || Proxy.isProxyClass(type)
        || isJmhs(type)
        || (launched && isUnder(LAUNCHERS, name))) {
      return Frame.Origin.PLATFORM;
    }
    return isBorrowed(Frameworks.PACKAGES, name) ? Frame.Origin.LIBRARY : Frame.Origin.APPLICATION;
  }

  /** JMH is no launcher, as its benchmarks come in jars, and as a rule in the same one. */
  private static boolean isJmhs(Class<?> type) {
    return type.getName().startsWith("org.openjdk.jmh.runner.")
        || type.getName().endsWith("_jmhTest");
  }

  private boolean isBorrowed(List<String> prefixes, String function) {
    return isUnder(prefixes, function)
        && (mainPackage.isEmpty() || !function.startsWith(mainPackage));
  }

  private boolean isLaunchedProgram(Home home) {
    if (mainClassName.startsWith("org.apache.spark.")) {
      // Spark loads a job's jars apart from its own.
      return home.loader() != ClassLoader.getSystemClassLoader();
    }
    // Build tools and IDEs run the program from folders, and its libraries from jars.
    return home.location().contains("-INF/classes")
        || home.location().endsWith(".java")
        || home.isFolder();
  }

  /** A program can be on the boot class path too, but then not in a named module. */
  private static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    String module = type.getModule().getName();
    return module != null
        && (loader == null
            || loader == ClassLoader.getPlatformClassLoader()
            || module.startsWith("jdk."));
  }

  private static boolean isUnder(List<String> prefixes, String name) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
