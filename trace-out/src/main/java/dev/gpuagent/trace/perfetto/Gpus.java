package dev.gpuagent.trace.perfetto;

import static dev.gpuagent.trace.perfetto.Names.text;

import com.google.protobuf.ByteString;
import dev.gpuagent.model.Device;
import dev.gpuagent.trace.proto.Perfetto.GpuInfo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** Perfetto's list of GPUs, in which a device's position is its id. */
final class Gpus {

  private static final int PLAUSIBLE_COUNT = 1024;

  private Gpus() {}

  static GpuInfo encode(List<Device> devices) {
    GpuInfo.Builder info = GpuInfo.newBuilder();
    for (Device device : devices) {
      GpuInfo.Gpu.Builder gpu = info.addGpusBuilder().setName(text(device.nameAmong(devices)));
      gpu.setVendor(text(device.vendor())).setModel(text(device.name()));
      if (device.architecture() != null) {
        gpu.setArchitecture(text(device.architecture()));
      }
      if (device.pciAddress() != null) {
        gpu.setPciBdf(text(device.pciAddress()));
      }
      UUID uuid = device.uuid();
      if (uuid != null) {
        ByteBuffer bytes = ByteBuffer.allocate(16);
        bytes.putLong(uuid.getMostSignificantBits()).putLong(uuid.getLeastSignificantBits());
        gpu.setUuid(ByteString.copyFrom(bytes.array()));
      }
      new TreeMap<>(device.details())
          .forEach(
              (key, value) -> gpu.addExtraInfoBuilder().setKey(text(key)).setValue(text(value)));
    }
    return info.build();
  }

  static List<Device> decode(GpuInfo info) throws IOException {
    if (info.getGpusCount() > PLAUSIBLE_COUNT) {
      throw new IOException("there are too many GPUs");
    }
    List<Device> devices = new ArrayList<>();
    for (GpuInfo.Gpu gpu : info.getGpusList()) {
      Map<String, String> details = new TreeMap<>();
      for (GpuInfo.Extra extra : gpu.getExtraInfoList()) {
        details.put(extra.getKey().toStringUtf8(), extra.getValue().toStringUtf8());
      }
      devices.add(
          new Device(
              devices.size(),
              gpu.getModel().toStringUtf8(),
              gpu.getVendor().toStringUtf8(),
              gpu.hasArchitecture() ? gpu.getArchitecture().toStringUtf8() : null,
              Device.uuidOf(gpu.getUuid().toByteArray()),
              gpu.hasPciBdf() ? gpu.getPciBdf().toStringUtf8() : null,
              details));
    }
    return devices;
  }
}
