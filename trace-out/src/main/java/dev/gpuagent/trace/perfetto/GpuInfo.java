package dev.gpuagent.trace.perfetto;

import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.perfetto.Proto.Gpu;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** Perfetto's list of GPUs, in which a device's position is its id. */
final class GpuInfo {
  private static final int MAX_DEVICES = 1024;

  private GpuInfo() {}

  static MessageOut encode(List<Device> devices) throws IOException {
    MessageOut info = new MessageOut();
    MessageOut gpu = new MessageOut();
    MessageOut extra = new MessageOut();
    for (Device device : devices) {
      gpu.text(Gpu.NAME, device.nameAmong(devices))
          .text(Gpu.VENDOR, device.vendor())
          .text(Gpu.MODEL, device.name())
          .text(Gpu.ARCHITECTURE, device.architecture())
          .text(Gpu.PCI_BDF, device.pciAddress());
      UUID uuid = device.uuid();
      if (uuid != null) {
        ByteBuffer bytes = ByteBuffer.allocate(16);
        bytes.putLong(uuid.getMostSignificantBits()).putLong(uuid.getLeastSignificantBits());
        gpu.bytes(Gpu.UUID, bytes.array());
      }
      for (Map.Entry<String, String> detail : new TreeMap<>(device.details()).entrySet()) {
        extra.text(Gpu.EXTRA_KEY, detail.getKey()).text(Gpu.EXTRA_VALUE, detail.getValue());
        gpu.message(Gpu.EXTRA_INFO, extra);
      }
      info.message(Gpu.INFO_GPUS, gpu);
    }
    return info;
  }

  static List<Device> decode(MessageIn info) throws IOException {
    List<Device> devices = new ArrayList<>();
    for (MessageIn gpu : info.messages(Gpu.INFO_GPUS)) {
      if (devices.size() == MAX_DEVICES) {
        throw new IOException("there are too many GPUs");
      }
      Map<String, String> details = new TreeMap<>();
      for (MessageIn extra : gpu.messages(Gpu.EXTRA_INFO)) {
        details.put(extra.textOrEmpty(Gpu.EXTRA_KEY), extra.textOrEmpty(Gpu.EXTRA_VALUE));
      }
      devices.add(
          new Device(
              devices.size(),
              gpu.textOrEmpty(Gpu.MODEL),
              gpu.textOrEmpty(Gpu.VENDOR),
              gpu.text(Gpu.ARCHITECTURE),
              Device.uuidOf(gpu.bytes(Gpu.UUID)),
              gpu.text(Gpu.PCI_BDF),
              details));
    }
    return devices;
  }
}
