package dev.gpuagent.it.ranges;

import static java.lang.foreign.ValueLayout.ADDRESS;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Has {@link Stages} work for one thread while it has called another back. */
public final class WaitingInUpcall {
  public static void main(String[] arguments) throws Exception {
    Stages.openDevice();
    Stages.startWorker();
    Linker linker = Linker.nativeLinker();
    MethodHandle callback =
        MethodHandles.lookup()
            .findStatic(Stages.class, "calledBack", MethodType.methodType(void.class));
    MethodHandle callBack =
        linker
            .downcallHandle(
                SymbolLookup.libraryLookup(Stages.LIBRARY, Arena.global())
                    .findOrThrow("stages_call_back"),
                FunctionDescriptor.ofVoid(ADDRESS))
            .bindTo(linker.upcallStub(callback, FunctionDescriptor.ofVoid(), Arena.global()));
    WaitingProgram.besideACallback(
        MethodHandleProxies.asInterfaceInstance(Runnable.class, callBack));
    Stages.finish();
  }
}
