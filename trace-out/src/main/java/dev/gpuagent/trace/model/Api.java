package dev.gpuagent.trace.model;

/** The interface through which the program reached a device. */
public enum Api {
  OPENCL,
  CUDA
}
