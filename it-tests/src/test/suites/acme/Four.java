package acme;

import dev.gpuagent.it.suites.Device;
import java.util.List;
import junit.framework.TestCase;
import org.junit.After;
import org.junit.AfterClass;
import org.junit.Before;
import org.junit.BeforeClass;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Suite;

@RunWith(Suite.class)
@Suite.SuiteClasses({Four.Plain.class, Four.Each.class, Four.Three.class})
public class Four {
  public static class Plain {
    @BeforeClass
    public static void beforeAll() {
      Device.launch(1);
    }

    @AfterClass
    public static void afterAll() {
      Device.launch(2);
    }

    @Before
    public void before() {
      Device.launch(10);
    }

    @After
    public void after() {
      Device.launch(10);
    }

    @Test
    public void fails() {
      // @fails
      Device.launch(1);
      throw new AssertionError("as planned");
    }

    @Test(timeout = 300_000)
    public void timed() {
      Device.launch(2);
    }

    @Test
    @Ignore
    public void skipped() {
      Device.launch(3);
    }
  }

  @RunWith(Parameterized.class)
  public static class Each {
    static {
      Device.launch(7);
    }

    @Parameterized.Parameter(0)
    public Object object;

    @Parameterized.Parameter(1)
    public int launches;

    @Parameterized.Parameters(name = "{0}")
    public static List<Object[]> rows() {
      return List.of(new Object[] {new Object(), 4}, new Object[] {new Object(), 5});
    }

    @Test
    public void row() {
      Device.launch(launches);
    }
  }

  public static class Three extends TestCase {
    public void testOld() {
      Device.launch(6);
    }
  }
}
