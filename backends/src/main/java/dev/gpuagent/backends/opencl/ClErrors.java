package dev.gpuagent.backends.opencl;

import java.util.List;

/** The names of OpenCL's status codes. */
public final class ClErrors {
  private static final List<String> FROM_MINUS_1 =
      List.of(
          """
          DEVICE_NOT_FOUND DEVICE_NOT_AVAILABLE COMPILER_NOT_AVAILABLE MEM_OBJECT_ALLOCATION_FAILURE
          OUT_OF_RESOURCES OUT_OF_HOST_MEMORY PROFILING_INFO_NOT_AVAILABLE MEM_COPY_OVERLAP
          IMAGE_FORMAT_MISMATCH IMAGE_FORMAT_NOT_SUPPORTED BUILD_PROGRAM_FAILURE MAP_FAILURE
          MISALIGNED_SUB_BUFFER_OFFSET EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
          COMPILE_PROGRAM_FAILURE LINKER_NOT_AVAILABLE LINK_PROGRAM_FAILURE DEVICE_PARTITION_FAILED
          KERNEL_ARG_INFO_NOT_AVAILABLE"""
              .split("\\s"));

  private static final List<String> INVALID_FROM_MINUS_30 =
      List.of(
          """
          VALUE DEVICE_TYPE PLATFORM DEVICE CONTEXT QUEUE_PROPERTIES COMMAND_QUEUE HOST_PTR
          MEM_OBJECT IMAGE_FORMAT_DESCRIPTOR IMAGE_SIZE SAMPLER BINARY BUILD_OPTIONS PROGRAM
          PROGRAM_EXECUTABLE KERNEL_NAME KERNEL_DEFINITION KERNEL ARG_INDEX ARG_VALUE ARG_SIZE
          KERNEL_ARGS WORK_DIMENSION WORK_GROUP_SIZE WORK_ITEM_SIZE GLOBAL_OFFSET EVENT_WAIT_LIST
          EVENT OPERATION GL_OBJECT BUFFER_SIZE MIP_LEVEL GLOBAL_WORK_SIZE PROPERTY IMAGE_DESCRIPTOR
          COMPILER_OPTIONS LINKER_OPTIONS DEVICE_PARTITION_COUNT PIPE_SIZE DEVICE_QUEUE"""
              .split("\\s"));

  /**
   * CL_MEM_OBJECT_ALLOCATION_FAILURE, which a driver that allocates late gives at the first use.
   */
  static final int NO_MEMORY = -4;

  private ClErrors() {}

  /** For an allocation: also the two OUT_OF errors, and INVALID_BUFFER_SIZE. So does cl_calls.c. */
  static boolean mayLackMemory(int status) {
    return status == NO_MEMORY || status == -5 || status == -6 || status == -61;
  }

  public static String name(int status) {
    if (status <= -1 && status > -1 - FROM_MINUS_1.size()) {
      return "CL_" + FROM_MINUS_1.get(-1 - status);
    } else if (status <= -30 && status > -30 - INVALID_FROM_MINUS_30.size()) {
      return "CL_INVALID_" + INVALID_FROM_MINUS_30.get(-30 - status);
    }
    return "error " + status;
  }
}
