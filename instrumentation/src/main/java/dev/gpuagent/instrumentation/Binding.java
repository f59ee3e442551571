package dev.gpuagent.instrumentation;

import dev.gpuagent.instrumentation.calls.Convention;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Java classes through which a program calls a GPU API. Class names have slashes.
 *
 * @param name as users know it; null if bytecode interception does not see all of its GPU calls
 * @param root how the names of all of its classes begin
 * @param basePackage holds what its rewritten classes share, and so is no call site either
 * @param nativeFiles how the files of its own libraries begin, with spaces between them
 * @param classes those that are rewritten
 */
public record Binding(
    @Nullable String name,
    Convention convention,
    String root,
    String basePackage,
    String nativeFiles,
    List<String> classes) {
  /** One that only adds to what is seen of the calls below it. */
  public static Binding partial(Convention convention, String... classes) {
    return new Binding(null, convention, "", "", "", List.of(classes));
  }

  /** LWJGL has a module for each API. */
  public static Binding lwjgl(String... classes) {
    return new Binding(
        "LWJGL",
        Convention.ADDRESSES,
        "org/lwjgl/",
        "org.lwjgl.system",
        "liblwjgl",
        List.of(classes));
  }
}
