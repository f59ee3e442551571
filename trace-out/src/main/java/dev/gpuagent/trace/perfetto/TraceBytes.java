package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Text;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;

/** The bytes of a trace file, which may be gzipped. */
final class TraceBytes {
  private static final byte[] GZIP = {0x1f, (byte) 0x8b};

  private TraceBytes() {}

  static InputStream open(Path file, long from) throws TraceException {
    if (Files.isRegularFile(file) && file.toFile().length() == 0) {
      throw TraceException.withoutEvents(file, "is empty");
    }
    try {
      return unpacked(file, from);
    } catch (IOException e) {
      throw new TraceException(file, "cannot be read: " + Text.reason(e));
    }
  }

  private static InputStream unpacked(Path file, long from) throws IOException {
    InputStream in = new BufferedInputStream(stream(file));
    try {
      in.mark(GZIP.length);
      boolean packed = Arrays.equals(in.readNBytes(GZIP.length), GZIP);
      in.reset();
      in = packed ? new EndingAtCut(in) : in;
      in.skipNBytes(from);
      return in;
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  /** No channel: in a profiled JVM, the first one would fix the network's properties for good. */
  private static InputStream stream(Path file) throws IOException {
    try {
      return new FileInputStream(file.toFile());
    } catch (FileNotFoundException e) {
      // This tells the reason by its type.
      file.getFileSystem().provider().checkAccess(file, AccessMode.READ);
      throw e;
    }
  }

  private static final class EndingAtCut extends GZIPInputStream {
    EndingAtCut(InputStream packed) throws IOException {
      super(packed, 1 << 16);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      try {
        return super.read(into, offset, length);
      } catch (EOFException cut) {
        return -1;
      }
    }
  }
}
