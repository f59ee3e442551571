package dev.gpuagent.it.ranges;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/** Waits for the worker of {@link Stages} in a downcall, and then on a virtual thread. */
public final class WaitingWithFfm {
  public static void main(String[] arguments) throws Throwable {
    Stages.openDevice();
    Stages.startWorker();
    SymbolLookup library = SymbolLookup.libraryLookup(Stages.LIBRARY, Arena.global());
    MethodHandle run =
        Linker.nativeLinker()
            .downcallHandle(library.findOrThrow("stages_run"), FunctionDescriptor.ofVoid(JAVA_INT));
    MethodHandle think =
        Linker.nativeLinker()
            .downcallHandle(
                library.findOrThrow("stages_think"), FunctionDescriptor.ofVoid(JAVA_INT, JAVA_INT));
    for (int i = 0; i < 20; i++) {
      // @downcall
      run.invokeExact(3);
    }
    Thread.ofVirtual().start(() -> Stages.run(7)).join();
    think.invokeExact(50, 0);
    Stages.finish();
  }
}
