package dev.gpuagent.backends.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.backends.opencl.ClFunction.Returns;
import dev.gpuagent.backends.opencl.ClFunction.Role;
import dev.gpuagent.instrumentation.calls.Input;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds the tables against Khronos's headers. OpeningIT has the compiler check the slots. */
class HeadersTest {
  /** They neither run work on a device, nor take or give back its memory. */
  private static final String HARMLESS =
      """
      clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clGetDeviceInfo clCreateSubDevices
      clRetainDevice clReleaseDevice clSetDefaultDeviceCommandQueue clGetDeviceAndHostTimer
      clGetHostTimer clCreateContext clCreateContextFromType clRetainContext clReleaseContext
      clGetContextInfo clSetContextDestructorCallback clGetSupportedImageFormats clGetMemObjectInfo
      clGetImageInfo clGetPipeInfo clSetMemObjectDestructorCallback clCreateSampler
      clCreateSamplerWithProperties clRetainSampler clReleaseSampler clGetSamplerInfo
      clCreateProgramWithSource clCreateProgramWithBinary clCreateProgramWithBuiltInKernels
      clCreateProgramWithIL clRetainProgram clReleaseProgram clSetProgramReleaseCallback
      clSetProgramSpecializationConstant clUnloadPlatformCompiler clUnloadCompiler clGetProgramInfo
      clGetProgramBuildInfo clCreateKernel clCreateKernelsInProgram clCloneKernel clRetainKernel
      clSetKernelArgSVMPointer clSetKernelExecInfo clGetKernelInfo clGetKernelArgInfo
      clGetKernelWorkGroupInfo clGetKernelSubGroupInfo clCreateUserEvent clRetainEvent
      clReleaseEvent clSetUserEventStatus clSetEventCallback clSetCommandQueueProperty
      clGetExtensionFunctionAddress clGetCommandBufferInfoKHR clGetMemAllocInfoINTEL
      clSetKernelArgMemPointerINTEL
      """;

  /** What a parameter must be, by the kind of input that reads it, and for a number its width. */
  private static final Map<String, String> READS =
      Map.of(
          "1 8",
          "size_t (size|cb)|cl_mem (memobj|buffer)|void\\* (svm_pointer|ptr)|cl_command_queue \\w+|cl_kernel \\w+",
          "1 4",
          "cl_bool blocking\\w*|cl_uint (work_dim|num_svm_pointers)",
          "2",
          "size_t\\* region",
          "3",
          "size_t\\* (global|local)_work_size|void\\* svm_pointers\\[]",
          "4",
          "char\\* options",
          "5",
          "void\\* ptr",
          "6",
          "cl_mem (dst_)?buffer",
          "7",
          "void\\* ptr");

  private static final Map<String, Prototype> DECLARED = new TreeMap<>();

  private record Prototype(String header, String returns, List<String> parameters) {}

  @BeforeAll
  static void readHeaders() throws IOException {
    Pattern prototype =
        Pattern.compile(
            "extern CL_API_ENTRY ([^;(]*?) ?CL_API_CALL (cl\\w+) ?\\(([^;]*)\\)[^;()]*;");
    for (String header : List.of("cl.h", "cl_ext.h", "cl_gl.h", "cl_egl.h")) {
      String text =
          Files.readString(Path.of("/usr/include/CL", header))
              .replaceAll("(?s)/\\*.*?\\*/|\\bconst\\b|CL_API_PREFIX\\w+", " ")
              .replaceAll("\\s*\\*\\s*", "* ")
              .replaceAll("\\s+", " ");
      prototype
          .matcher(text)
          .results()
          .forEach(
              found ->
                  DECLARED.put(
                      found.group(2),
                      new Prototype(
                          header,
                          found.group(1),
                          List.of(
                              found
                                  .group(3)
                                  .replaceAll("\\([^()]*\\)", "")
                                  .strip()
                                  .split(" ?, ?")))));
    }
  }

  @Test
  void everyFunctionIsDescribedOrKnowinglyLeftAlone() {
    List<String> leftAlone = new ArrayList<>(List.of(HARMLESS.split("\\s+")));
    leftAlone.addAll(ExtensionCalls.PASSED_ON);
    List<String> names =
        DECLARED.keySet().stream()
            .filter(
                name ->
                    DECLARED.get(name).header.equals("cl.h")
                        || name.matches("clCommand.*|.*CommandBuffer.*|.*Mem.*INTEL"))
            .toList();

    assertThat(names).hasSizeGreaterThan(135);
    assertThat(names)
        .filteredOn(name -> (OpenClCalls.handlerOf(name) != null) == leftAlone.contains(name))
        .as("overlooked, or both described and left alone")
        .isEmpty();
  }

  @Test
  void aritiesAndResultsAreTheHeaders() {
    assertThat(described())
        .allSatisfy(
            function -> {
              Prototype declared = DECLARED.get(function.entry.name());
              Returns returns =
                  switch (declared.returns) {
                    case "cl_int" -> Returns.STATUS;
                    case "void" -> Returns.NOTHING;
                    default ->
                        declared.parameters.contains("cl_int* errcode_ret")
                            ? Returns.HANDLE_AND_STATUS
                            : Returns.HANDLE;
                  };
              assertThat(declared.parameters)
                  .as(function.entry.name())
                  .hasSize(function.entry.arity());
              // The hook hands a look-up's result on whole.
              if (function.role != Role.FIND_EXTENSION) {
                assertThat(Returns.values()[function.hookDetails()[3]])
                    .as(function.entry.name())
                    .isEqualTo(returns);
              }
            });
  }

  @Test
  void inputsReadTheParametersThatTheyMean() {
    for (ClFunction function : described()) {
      List<String> parameters = DECLARED.get(function.entry.name()).parameters;
      List<String> read = new ArrayList<>();
      for (Input input : function.inputs) {
        int[] numbers = input.numbers();
        if (numbers[2] != Input.RESULT) {
          read.add(parameters.get(numbers[2]));
          assertThat(parameters.get(numbers[2])).as(function.entry.name()).matches(expected(input));
        }
      }
      if (function instanceof Enqueue) {
        assertThat(read)
            .as(function.entry.name())
            .containsAll(
                parameters.stream()
                    .filter(one -> one.matches(".* (blocking\\w*|region|kernel)"))
                    .toList());
      }
    }
  }

  @Test
  void whateverWritesToABufferTellsTheUploads() {
    for (ClFunction function : described()) {
      List<String> parameters = DECLARED.get(function.entry.name()).parameters;
      List<String> told = new ArrayList<>();
      for (Input input : function.inputs) {
        int[] numbers = input.numbers();
        if (numbers[0] == 5) {
          assertThat(
                  List.of(
                      parameters.get(numbers[3] >> 8 & 0xFF),
                      parameters.get(numbers[3] >> 16 & 0xFF)))
              .containsExactly("size_t offset", "size_t size");
          told.add(parameters.get(numbers[3] & 0xFF));
        } else if (numbers[0] == 6 && numbers[2] != Input.RESULT) {
          told.add(parameters.get(numbers[2]));
        }
      }
      if (function instanceof Enqueue) {
        assertThat(told)
            .as(function.entry.name())
            .isEqualTo(
                parameters.stream().filter(one -> one.matches("cl_mem (dst_)?buffer")).toList());
      }
    }
  }

  @Test
  void commandsEndWithAWaitListAndAnEvent() {
    for (ClFunction function : described()) {
      List<String> parameters = new ArrayList<>(DECLARED.get(function.entry.name()).parameters);
      parameters.remove("cl_int* errcode_ret");
      if (function instanceof Enqueue) {
        assertThat(parameters)
            .as(function.entry.name())
            .endsWith(
                "cl_uint num_events_in_wait_list", "cl_event* event_wait_list", "cl_event* event")
            .first()
            .isEqualTo(
                function.role == Role.RUN_COMMANDS
                    ? "cl_uint num_queues"
                    : "cl_command_queue command_queue");
      }
    }
  }

  /** The positions that the C has. */
  @Test
  void commandBuffersAndDevicesAreWhereTheHooksLook() {
    assertThat(DECLARED.get("clEnqueueCommandBufferKHR").parameters)
        .startsWith(
            "cl_uint num_queues",
            "cl_command_queue* queues",
            "cl_command_buffer_khr command_buffer");
    assertThat(DECLARED.get("clCreateCommandBufferKHR").parameters)
        .startsWith("cl_uint num_queues", "cl_command_queue* queues");
    assertThat(DECLARED.get("clCommandNDRangeKernelKHR").parameters.get(3))
        .isEqualTo("cl_kernel kernel");
    assertThat(described())
        .filteredOn(function -> function.inputs.contains(Question.MEMORY_DEVICE))
        .extracting(function -> DECLARED.get(function.entry.name()).parameters.get(1))
        .containsOnly("cl_device_id device");
  }

  private static String expected(Input input) {
    int[] numbers = input.numbers();
    if (input instanceof WorkGroupQuestion) {
      return "cl_command_queue .*";
    } else if (!(input instanceof Question)) {
      return READS.get(numbers[0] == 1 ? "1 " + numbers[3] : "" + numbers[0]);
    }
    return Map.of(
            DispatchTables.slotOf("clGetKernelInfo"), "cl_kernel .*",
            DispatchTables.slotOf("clGetImageInfo"), "cl_mem .*image",
            DispatchTables.slotOf("clGetProgramInfo"), "cl_program .*",
            DispatchTables.slotOf("clGetContextInfo"), "cl_context .*")
        .get(numbers[3]);
  }

  private static List<ClFunction> described() {
    return Stream.concat(OpenClCalls.ALL.stream(), ExtensionCalls.ALL.stream()).toList();
  }
}
