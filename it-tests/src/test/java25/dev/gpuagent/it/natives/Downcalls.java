package dev.gpuagent.it.natives;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;

/** Calls a library's functions, taking every argument and result as a long. */
record Downcalls(SymbolLookup library) {
  Downcalls(String file) {
    this(
        Boolean.getBoolean("dlsym")
            ? byHand(file)
            : SymbolLookup.libraryLookup(file, Arena.global()));
  }

  private static SymbolLookup byHand(String file) {
    Downcalls system = new Downcalls(Linker.nativeLinker().defaultLookup());
    return name -> {
      try {
        long library = system.call("dlopen", text(file), 1);
        return java.util.Optional.of(
            MemorySegment.ofAddress(system.call("dlsym", library, text(name))));
      } catch (Throwable e) {
        throw new AssertionError(e);
      }
    };
  }

  static MemorySegment words(long... values) {
    return Arena.global().allocateFrom(JAVA_LONG, values);
  }

  static long text(String text) {
    return Arena.global().allocateFrom(text).address();
  }

  MethodHandle handle(String name, int arity, Linker.Option... options) {
    MemoryLayout[] words = Collections.nCopies(arity, JAVA_LONG).toArray(MemoryLayout[]::new);
    return Linker.nativeLinker()
        .downcallHandle(
            library.findOrThrow(name), FunctionDescriptor.of(JAVA_LONG, words), options);
  }

  long call(String name, long... arguments) throws Throwable {
    return (long)
        handle(name, arguments.length)
            .invokeWithArguments(Arrays.stream(arguments).boxed().toList());
  }
}
