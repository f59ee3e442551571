package dev.gpuagent.agent.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OptionParserTest {
  @ParameterizedTest
  @ValueSource(strings = {"", " ", ",", " , ,", "\"\""})
  void anEmptyListGivesTheDefaults(String list) throws BadOption {
    Options options = read(list);
    assertThat(options).usingRecursiveComparison().isEqualTo(new Options());
    assertThat(options.file).isEqualTo("gpuagent-%p.pftrace");
    assertThat(options.maxBytes).isEqualTo(512 * 1024 * 1024);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "FILE=Run.pftrace,Stacks=OFF,MaxSize=2M,QUIET,cupti=Off,Energy=No",
        " file = Run.pftrace , stacks = off , maxsize = 2 m , quiet , cupti = off , energy = off ",
        "\"file=Run.pftrace,stacks=off,maxsize=2048k,quiet=true,cupti=off,energy=false\"",
        "'file=Run.pftrace,stacks=off,maxsize=2MiB,quiet=on,cupti=off,energy=off'",
        "file=x,quiet=no,file='Run.pftrace',stacks=\"off\",maxsize=2mb,,quiet,cupti=off,energy=off,"
      })
  void caseSpacesAndQuotesDoNotMatter(String list) throws BadOption {
    Options options = read(list);
    assertThat(options.file).isEqualTo("Run.pftrace");
    assertThat(options)
        .usingRecursiveComparison()
        .isEqualTo(read("file=Run.pftrace,stacks=off,maxsize=2m,quiet,cupti=off,energy=off"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "C:\\Program Files\\My App\\new trace.pftrace",
        "\\\\server\\share\\%h.pftrace",
        "my traces",
        "size=3.pftrace",
        "O'Brien.pftrace",
        "größe.pftrace"
      })
  void aPathStaysAsTyped(String path) throws BadOption {
    Options options = read("file=" + path + ",tmpdir=" + path + ",cupti=" + path + ",quiet");
    assertThat(options.file).isEqualTo(path);
    assertThat(options.tmpdir).hasToString(path);
    assertThat(options.forApis).containsEntry("cupti", path);
    assertThat(options.quiet).isTrue();
  }

  @Test
  void doubleQuotesKeepACommaAndABackslashEscapesNothing() throws BadOption {
    Options options = read("file=\"a, b.pftrace\",tmpdir=\"C:\\Doe, J\\\",quiet");
    assertThat(options.file).isEqualTo("a, b.pftrace");
    assertThat(options.tmpdir).isEqualTo(Path.of("C:\\Doe, J\\").toFile());
    assertThat(options.quiet).isTrue();
  }

  @Test
  void pathsStartFromTheCallersFolderOrFromHome() throws BadOption {
    Options options = new OptionParser().read("file=out/,tmpdir=~/native", "100%p").options();
    assertThat(options.file).isEqualTo(Path.of("100%%p", "out") + File.separator);
    assertThat(options.tmpdir)
        .isEqualTo(Path.of(System.getProperty("user.home"), "native").toFile());
  }

  @Test
  void prefixesAndHooksAddUp() throws BadOption {
    Options options = read("app=a,skip=b,app=C,skip=d,hook=a.B::run,hook=a/B#go(),hook=a.*.*");
    assertThat(options.app).containsExactly("a", "C");
    assertThat(options.skip).containsExactly("b", "d");
    assertThat(options.hooks).containsExactly("a.B.run", "a.B.go", "a.*.*");
  }

  @ParameterizedTest
  @CsvSource({
    "500ms, PT0.5S",
    "30, PT30S",
    "1.5S, PT1.5S",
    "5m, PT5M",
    "5 min, PT5M",
    "2h, PT2H",
    "7d, P7D"
  })
  void readsDurations(String typed, Duration expected) throws BadOption {
    Options options = read("delay=" + typed + ",duration=" + typed);
    assertThat(options.delayNs).isEqualTo(options.durationNs).isEqualTo(expected.toNanos());
  }

  @Test
  void hugeAmountsDoNotOverflow() throws BadOption {
    String huge = "9".repeat(30);
    Options options = read("delay=%sd,duration=%<sd,maxsize=%<sg,keep=%<s".formatted(huge));
    assertThat(options.delayNs + options.durationNs).isGreaterThan(options.delayNs);
    assertThat(options.maxBytes).isGreaterThan(1L << 60);
    assertThat(options.keep).isEqualTo(Integer.MAX_VALUE);
  }

  @ParameterizedTest
  @CsvSource({
    "fiel=x, file",
    "filename=x, file",
    "--quiet, quiet",
    "Duraton=5s, duration",
    "max-size=1m, maxsize",
    "stack=off, stacks",
    "pause, paused",
    "hooks=a.b, hook"
  })
  void namesTheNearestOption(String typed, String nearest) {
    assertThatThrownBy(() -> read(typed))
        .isInstanceOf(BadOption.class)
        .hasMessageEndingWith("did you mean '" + nearest + "'?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "stacks=some | bad option stacks: 'some' is not one of full, off, on, true, false, yes, no",
        "quiet=maybe | bad option quiet: 'maybe' is not one of on, off",
        "file | bad option file: it needs a value",
        "app= | bad option app: it needs a value",
        "delay=-1s | bad option delay: '-1s' is not a duration",
        "delay=1.2.3 | bad option delay: '1.2.3' is not a duration",
        "duration=5w | bad option duration: '5w' is not a duration",
        "duration=0 | bad option duration: it must be more than 0",
        "maxsize=big | bad option maxsize: 'big' is not a size",
        "maxsize=512 | bad option maxsize: it must be 16k or more",
        "ranges=nvtx+cupti | bad option ranges: 'cupti' is not one of nvtx, otel, tests",
        "ranges=nvtx+ | bad option ranges: '' is not one of nvtx, otel, tests",
        "disk=500 | bad option disk: it must be 1m or more, or unlimited",
        "disk=-1g | bad option disk: '-1g' is not a size",
        "disk=off | bad option disk: 'off' is neither a size such as 500m or 2g, nor unlimited",
        "keep=0 | bad option keep: it must be 1 or more",
        "keep=1.5 | bad option keep: '1.5' is not a whole number",
        "hook=run | bad option hook: 'run' is not a class and a method",
        "file=a\0b | bad option file: ",
        "file=\"a,b | a quotation mark is not closed",
        "app=com.a,com.b | unknown option 'com.b': a value follows its name",
        "run.pftrace | unknown option 'run.pftrace': a value follows its name"
      })
  void saysWhatIsWrong(String list, String message) {
    assertThatThrownBy(() -> read(list))
        .isInstanceOf(BadOption.class)
        .hasMessageStartingWith(message);
  }

  @ParameterizedTest
  @CsvSource({
    "'', 2147483648",
    "DISK=1M, 1048576",
    "disk = 1.5 GiB, 1610612736",
    "disk=1t, 1099511627776",
    "disk=Unlimited, 9223372036854775807"
  })
  void readsTheLimitOnTheDisk(String list, long bytes) throws BadOption {
    assertThat(read(list).diskBytes).isEqualTo(bytes);
  }

  private static Options read(String list) throws BadOption {
    return new OptionParser().read(list, "").options();
  }
}
