import dev.gpuagent.it.programs.Awkward;
import org.jocl.CL;
import org.mockito.MockedStatic;
import org.mockito.Mockito;

/** Mocks the binding, which transforms its class again, and then uses the real one. */
public final class MockedBinding {
  public static void main(String[] arguments) throws Exception {
    try (MockedStatic<CL> mock = Mockito.mockStatic(CL.class)) {
      mock.when(() -> CL.clFinish(null)).thenReturn(42);
      System.out.println("mocked " + CL.clFinish(null));
    }
    Awkward.main(new String[] {"plain"});
  }
}
