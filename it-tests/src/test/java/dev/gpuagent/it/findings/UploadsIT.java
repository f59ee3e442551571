package dev.gpuagent.it.findings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which uploads count as repeats. Of twenty alike, the first two only serve to compare with. */
class UploadsIT {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "LWJGL", "JNA", "JOCL_POCL7", "JNA_POCL7"})
  void openCl(ClStack stack) {
    stack.launch(folder, OpenClUploads.class).agent().run().succeeded();

    assertThat(repeats(14))
        .containsExactlyInAnyOrder(
            "only read: 18 unchanged",
            "bound elsewhere: 18 unchanged",
            "written through a sub-buffer: 18 unless_written",
            "no kernel: 18 unless_written",
            "in every fourth: 1 unless_written",
            "new bytes halfway: 17 unless_written");
  }

  @Test
  void whatAKernelMayWriteIsReadFromItsSource() {
    new Launch(folder, ParameterForms.class).agent().run().succeeded();

    assertThat(repeats(11))
        .containsExactlyInAnyOrder(
            "plain_const: 3 unchanged",
            "constant_space: 3 unchanged",
            "attributed: 3 unchanged",
            "flagged: 3 unchanged",
            "macro: 3 unless_written",
            "shifted: 3 unless_written",
            "directive: 3 unless_written");
  }

  @Test
  void aChangeThatIsHardToSeeIsNotTakenForNone() {
    new Launch(folder, HiddenWrites.class).agent().run().succeeded();

    assertThat(repeats(6))
        .containsExactlyInAnyOrder(
            "none: 6 unchanged",
            "through the parent: 6 unless_written",
            "by one kernel among many: 6 unless_written",
            "large: 4 unchanged");
  }

  @Test
  void workWithUnseenArgumentsMayHaveWritten() {
    ClStack.JNA.launch(folder, UnseenArguments.class).agent().run().succeeded();

    assertThat(repeats(3))
        .containsExactlyInAnyOrder(
            "none: 6 unchanged",
            "by a clone: 6 unless_written",
            "by a native kernel: 6 unless_written");
  }

  @Test
  void cuda() {
    new Launch(folder, CudaUploads.class)
        .first(Project.library("jna"))
        .onStandIn()
        .agent()
        .run()
        .succeeded();

    assertThat(repeats(15))
        .containsExactlyInAnyOrder(
            "pinned: 18 unless_written",
            "array: 18 unless_written",
            "runtime: 18 unless_written",
            "filled beside: 18 unless_written",
            "native: 18 unless_written",
            "native runtime: 18 unless_written");
  }

  private List<String> repeats(int ways) {
    Report.in(folder).whole();
    List<List<String>> rows =
        Perfetto.query(
            folder.resolve(Launch.TRACE),
            """
            select extract_arg(arg_set_id, 'debug.range') || ': ' || count(*) || ' '
              || extract_arg(arg_set_id, 'debug.repeat')
            from slice where extract_arg(arg_set_id, 'debug.repeat') is not null
            group by extract_arg(arg_set_id, 'debug.range'), extract_arg(arg_set_id, 'debug.repeat')
            """,
            "select count(distinct extract_arg(arg_set_id, 'debug.range')) from slice where category = 'copy'");
    assertThat(rows.get(1)).containsExactly("" + ways);
    return rows.get(0);
  }
}
