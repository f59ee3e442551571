package dev.gpuagent.it.natives;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import java.util.stream.LongStream;

/** Looks up as many functions as it is told in extension.c, and calls those that it is given. */
public final class UnknownExtension {
  public static void main(String[] arguments) {
    Pointers pointers = new Pointers();
    pointers.cl.launch(pointers.queue, pointers.cl.kernel("add", pointers.cl.buffer(1), 1), 1);
    pointers.cl.finish(pointers.queue);
    Function find =
        NativeLibrary.getInstance(arguments[0]).getFunction("clGetExtensionFunctionAddress");
    for (int i = 0; i < Integer.parseInt(arguments[1]); i++) {
      find.invokePointer(new Object[] {"clEnqueueUnused" + i + "ACME"});
    }
    for (int i = 2; i < arguments.length; i++) {
      Function function = Function.getFunction(find.invokePointer(new Object[] {arguments[i]}));
      System.out.println(function.invokeLong(LongStream.rangeClosed(1, 18).boxed().toArray()));
    }
  }
}
