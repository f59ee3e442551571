package acme;

import dev.gpuagent.it.suites.Device;
import org.testng.annotations.AfterClass;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class Ng {
  static {
    Device.launch(100);
  }

  public Ng() {
    Device.launch(10);
  }

  @BeforeClass
  public void beforeAll() {
    Device.launch(1);
  }

  @AfterClass(timeOut = 300_000)
  public void afterAll() {
    Device.launch(2);
  }

  @BeforeMethod
  public void before() {
    Device.launch(10);
  }

  @AfterMethod
  public void after() {
    Device.launch(10);
  }

  @Test
  public void fails() {
    // @fails
    Device.launch(1);
    throw new AssertionError("as planned");
  }

  @Test(dependsOnMethods = "fails")
  public void skipped() {
    Device.launch(1);
  }

  @Test(timeOut = 300_000)
  public void timed() {
    Device.launch(2);
  }

  @DataProvider(parallel = true)
  public Object[][] rows() {
    Device.launch(8);
    return new Object[][] {{new Object(), 3}, {new Object(), 4}};
  }

  @Test(dataProvider = "rows")
  public void each(Object object, int launches) {
    Device.launch(launches);
  }

  @Test(invocationCount = 2)
  public void again() {
    Device.launch(5);
  }

  @Test(invocationCount = 2, threadPoolSize = 2)
  public void pooled() {
    Device.launch(6);
  }
}
