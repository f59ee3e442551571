package dev.gpuagent.trace.perfetto;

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

  static Proto encode(List<Device> devices) {
    Proto info = new Proto();
    for (Device device : devices) {
      Proto gpu = new Proto().text(GpuInfo.Gpu.NAME_FIELD_NUMBER, device.nameAmong(devices));
      gpu.text(GpuInfo.Gpu.VENDOR_FIELD_NUMBER, device.vendor())
          .text(GpuInfo.Gpu.MODEL_FIELD_NUMBER, device.name());
      if (device.architecture() != null) {
        gpu.text(GpuInfo.Gpu.ARCHITECTURE_FIELD_NUMBER, device.architecture());
      }
      if (device.pciAddress() != null) {
        gpu.text(GpuInfo.Gpu.PCI_BDF_FIELD_NUMBER, device.pciAddress());
      }
      UUID uuid = device.uuid();
      if (uuid != null) {
        ByteBuffer bytes = ByteBuffer.allocate(16);
        bytes.putLong(uuid.getMostSignificantBits()).putLong(uuid.getLeastSignificantBits());
        gpu.bytes(GpuInfo.Gpu.UUID_FIELD_NUMBER, bytes.array());
      }
      for (Map.Entry<String, String> detail : new TreeMap<>(device.details()).entrySet()) {
        Proto extra = new Proto().text(GpuInfo.Extra.KEY_FIELD_NUMBER, detail.getKey());
        gpu.message(
            GpuInfo.Gpu.EXTRA_INFO_FIELD_NUMBER,
            extra.text(GpuInfo.Extra.VALUE_FIELD_NUMBER, detail.getValue()));
      }
      info.message(GpuInfo.GPUS_FIELD_NUMBER, gpu);
    }
    return info;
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
