import com.google.protobuf.Duration;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import dev.gpuagent.it.programs.Awkward;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.matcher.ElementMatchers;

/** Uses its own JNA, ByteBuddy and protobuf. The arguments give the order of that and GPU work. */
public final class OwnLibraries {
  public static void main(String[] arguments) throws Exception {
    for (String step : arguments) {
      if (step.equals("gpu")) {
        Awkward.main(new String[] {"plain"});
      } else {
        useLibraries();
      }
    }
  }

  private static void useLibraries() throws Exception {
    System.out.println("JNA " + Native.class.getPackage().getImplementationVersion());
    System.out.println(
        NativeLibrary.getInstance("c").getFunction("abs").invokeInt(new Object[] {-5}));
    System.out.println(
        new ByteBuddy()
            .subclass(Object.class)
            .method(ElementMatchers.isToString())
            .intercept(FixedValue.value("generated"))
            .make()
            .load(OwnLibraries.class.getClassLoader())
            .getLoaded()
            .getConstructor()
            .newInstance());
    System.out.println(Duration.parseFrom(new byte[] {8, 7}).getSeconds());
    for (Class<?> type : new Class<?>[] {Native.class, ByteBuddy.class, Duration.class}) {
      System.out.println(type.getProtectionDomain().getCodeSource().getLocation());
    }
  }
}
