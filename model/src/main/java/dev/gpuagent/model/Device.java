package dev.gpuagent.model;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A GPU, or a CPU that acts as an OpenCL device.
 *
 * @param id counts from 0 within one process
 * @param pciAddress as {@code 0000:3b:00.0}, in lower case
 * @param details whatever else the device tells of itself
 */
public record Device(
    int id,
    String name,
    String vendor,
    @Nullable String architecture,
    @Nullable UUID uuid,
    @Nullable String pciAddress,
    Map<String, String> details) {

  /** The detail that is "true" for a MIG instance. */
  public static final String MIG = "mig";

  /** The detail that is "none", "pass-through" or "vGPU". */
  public static final String VIRTUALIZATION = "virtualization";

  /** The detail that is "GPU", "CPU" or "accelerator". */
  public static final String TYPE = "type";

  // The same number, as CUDA and as OpenCL call it.
  public static final String MULTIPROCESSORS = "multiprocessors";
  public static final String COMPUTE_UNITS = "compute_units";

  public static final String MEMORY_BYTES = "memory_bytes";

  private static final Pattern BYTES = Pattern.compile("\\d{1,18}");
  private static final Pattern COUNT = Pattern.compile("\\d{1,9}");

  /** Reads a UUID as drivers give it. Anything but 16 bytes, or all zeros, is none. */
  public static @Nullable UUID uuidOf(byte @Nullable [] bytes) {
    if (bytes == null || bytes.length != 16 || Arrays.equals(bytes, new byte[16])) {
      return null;
    }
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    return new UUID(buffer.getLong(), buffer.getLong());
  }

  public boolean isCpu() {
    return "CPU".equals(details.get(TYPE));
  }

  /** Whether CUDA has described it. OpenCL may use it too. */
  public boolean isCuda() {
    return details.containsKey(MULTIPROCESSORS);
  }

  /** 0 if it is not known. */
  public int computeUnits() {
    String count = details.getOrDefault(MULTIPROCESSORS, details.getOrDefault(COMPUTE_UNITS, ""));
    return COUNT.matcher(count).matches() ? Integer.parseInt(count) : 0;
  }

  /** 0 if it is not known. */
  public long memoryBytes() {
    String bytes = details.getOrDefault(MEMORY_BYTES, "");
    return BYTES.matcher(bytes).matches() ? Long.parseLong(bytes) : 0;
  }

  public Device withId(int newId) {
    return new Device(newId, name, vendor, architecture, uuid, pciAddress, details);
  }

  /** The name, with "#0", "#1" and so on added where several of {@code all} share it. */
  public String nameAmong(List<Device> all) {
    List<Device> namesakes = all.stream().filter(other -> other.name.equals(name)).toList();
    return namesakes.size() > 1 ? name + " #" + namesakes.indexOf(this) : name;
  }

  // Devices are map keys for every operation, and hashing the details each time would show.
  @Override
  public int hashCode() {
    return id;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Device device
            && id == device.id
            && name.equals(device.name)
            && Objects.equals(uuid, device.uuid)
            && Objects.equals(pciAddress, device.pciAddress));
  }
}
