package dev.gpuagent.instrumentation.stack;

import java.security.CodeSource;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a class comes from: its loader, and its jar or folder, which is "" for one made in memory.
 */
record Home(@Nullable ClassLoader loader, String location) {
  private static final ClassValue<Home> HOMES =
      new ClassValue<>() {
        @Override
        protected Home computeValue(Class<?> type) {
          return find(type);
        }
      };

  /** For null, a home that no class has. */
  static Home of(@Nullable Class<?> type) {
    if (type == null) {
      return new Home(ClassLoader.getSystemClassLoader(), "unknown");
    }
    return HOMES.get(type);
  }

  private static Home find(Class<?> type) {
    CodeSource source = type.getProtectionDomain().getCodeSource();
    return new Home(
        type.getClassLoader(),
        source == null || source.getLocation() == null
            ? ""
            : source.getLocation().toString().intern());
  }

  boolean isFolder() {
    return location.startsWith("file:") && location.endsWith("/");
  }

  /** A host loads its guests further down than itself. And libraries come as jars. */
  boolean isGuestOf(Home host) {
    return loader == host.loader ? isFolder() && !host.isFolder() : depth() > host.depth();
  }

  /** A library does not depend on the program that uses it, but a plugin does on its host. */
  boolean holdsSupertypeOf(Class<?> type) {
    return Stream.concat(
            Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
        .anyMatch(
            parent ->
                (parent.getClassLoader() != null && equals(of(parent)))
                    || holdsSupertypeOf(parent));
  }

  /** How many of the loader and its parents were made by the program. */
  private int depth() {
    int depth = 0;
    for (ClassLoader each = loader;
        each != null
            && each != ClassLoader.getSystemClassLoader()
            && each != ClassLoader.getPlatformClassLoader();
        each = each.getParent()) {
      depth++;
    }
    return depth;
  }
}
