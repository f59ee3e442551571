package dev.gpuagent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLStreamHandler;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.jar.JarFile;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipEntry;
import org.jspecify.annotations.Nullable;

/**
 * Loads the agent and its libraries from a folder of the jar, where the program's class loaders and
 * scanners do not find them. There is one for the life of the JVM, as native code loads only once.
 */
final class PayloadLoader extends ClassLoader implements Consumer<File> {
  private static final String FOLDER = "gpuagent-payload/";
  private static final String CLASSES = FOLDER + "classes";
  private static final int BLOCK_BYTES = 8192;

  static {
    registerAsParallelCapable();
  }

  private static @Nullable PayloadLoader instance;

  // Asking for it later would need a permission.
  private final ClassLoader parent = getParent();
  private final File file;

  /** The jar as it was opened, whatever has its name by now. Null once it has been copied. */
  private @Nullable RandomAccessFile original;

  private final byte[] originalEnd;
  private final byte[] index;

  private volatile JarFile jar;
  private final ProtectionDomain domain = PayloadLoader.class.getProtectionDomain();

  private PayloadLoader() throws IOException, URISyntaxException {
    super("gpuagent", getPlatformClassLoader());
    file = new File(domain.getCodeSource().getLocation().toURI());
    original = new RandomAccessFile(file, "r");
    originalEnd = endOf(original);
    jar = new JarFile(file, false);
    index = readIndex();
    // With -ea, a library's assertion would fail on the program's thread.
    clearAssertionStatus();
  }

  static synchronized Class<?> load(String name)
      throws IOException, URISyntaxException, ClassNotFoundException {
    if (instance == null) {
      instance = new PayloadLoader();
    }
    return instance.loadClass(name);
  }

  /**
   * Copies the jar into that file, deletes the name, and reads from there from now on, so that the
   * jar can be written over. Until then, it outlasts only a rename or a deletion.
   */
  @Override
  public synchronized void accept(File copy) {
    RandomAccessFile from = original;
    if (from == null) {
      return;
    }
    try {
      try (OutputStream out = new FileOutputStream(copy)) {
        byte[] block = new byte[8 * BLOCK_BYTES];
        from.seek(0);
        for (int length; (length = from.read(block)) > 0; ) {
          out.write(block, 0, length);
        }
      }
      requireIntact();
      jar = new JarFile(copy, false, JarFile.OPEN_READ | JarFile.OPEN_DELETE);
      original = null;
      from.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized void requireIntact() {
    try {
      if (original != null && !Arrays.equals(originalEnd, endOf(original))) {
        throw new IllegalStateException(file + " was written over after the JVM had started");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A jar ends with its entries' places and checksums. */
  private static byte[] endOf(RandomAccessFile jar) throws IOException {
    byte[] end = new byte[(int) Math.min(jar.length(), BLOCK_BYTES)];
    jar.seek(jar.length() - end.length);
    jar.readFully(end);
    return end;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    // protobuf does without it, and from Java 24 the JVM warns of its use.
    if (name.equals("sun.misc.Unsafe")) {
      throw new ClassNotFoundException(name);
    }
    if (name.startsWith("java.")) {
      return parent.loadClass(name);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      try {
        byte[] file = classFile(name);
        return file == null
            ? parent.loadClass(name)
            : defineClass(name, file, 0, file.length, domain);
      } catch (IOException e) {
        requireIntact();
        throw new ClassNotFoundException(name, e);
      }
    }
  }

  /** The build's ClassPack describes where it is. */
  private byte @Nullable [] classFile(String name) throws IOException {
    int count = index.length / Integer.BYTES / 2 - 1;
    int place = 1;
    for (int last = count; place < last; ) {
      int middle = (place + last) >>> 1;
      boolean isAfter = intAt(index, middle) < name.hashCode();
      place = isAfter ? middle + 1 : place;
      last = isAfter ? last : middle;
    }
    for (; place <= count && intAt(index, place) == name.hashCode(); place++) {
      int start = intAt(index, count + place);
      try (InputStream in = jar.getInputStream(jar.getEntry(CLASSES))) {
        in.skipNBytes(start);
        byte[] header = read(in, 2 + name.length() + 1);
        String found = new String(header, 2, name.length(), ISO_8859_1);
        if (found.equals(name) && (header[0] << Byte.SIZE | (header[1] & 0xFF)) == name.length()) {
          return header[header.length - 1] == 0
              ? read(in, intAt(index, count + place + 1) - start - header.length)
              : inflate(in);
        }
      }
      requireIntact();
    }
    return null;
  }

  private byte[] readIndex() throws IOException {
    if (jar.getEntry(CLASSES).getMethod() != ZipEntry.STORED) {
      throw new IOException(file + " was packed anew, with compression: use it as it was released");
    }
    try (InputStream head = jar.getInputStream(jar.getEntry(CLASSES));
        InputStream all = jar.getInputStream(jar.getEntry(CLASSES))) {
      return read(all, (2 * intAt(read(head, Integer.BYTES), 0) + 2) * Integer.BYTES);
    }
  }

  private static byte[] inflate(InputStream in) throws IOException {
    try (InputStream inflated = new InflaterInputStream(in)) {
      return inflated.readAllBytes();
    }
  }

  private static byte[] read(InputStream in, int length) throws IOException {
    byte[] bytes = new byte[length];
    if (in.readNBytes(bytes, 0, length) < length) {
      throw new IOException("the jar is cut short");
    }
    return bytes;
  }

  private static int intAt(byte[] bytes, int place) {
    int at = place * Integer.BYTES;
    return bytes[at] << 24
        | (bytes[at + 1] & 0xFF) << 16
        | (bytes[at + 2] & 0xFF) << 8
        | (bytes[at + 3] & 0xFF);
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    try {
      // The templates of the bridge. No one asks for a class by URL.
      if (name.endsWith(".class")) {
        byte[] file = classFile(name.substring(0, name.lastIndexOf('.')).replace('/', '.'));
        return file == null ? null : new ByteArrayInputStream(file);
      }
      ZipEntry entry = jar.getEntry(FOLDER + name);
      return entry == null ? null : jar.getInputStream(entry);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  @SuppressWarnings("deprecation") // URL.of is not in Java 17.
  public @Nullable URL getResource(String name) {
    try {
      return jar.getEntry(FOLDER + name) == null
          ? null
          : new URL(
              "gpuagent",
              "",
              -1,
              name,
              (URLStreamHandler)
                  loadClass("dev.gpuagent.agent.PayloadUrls").getConstructor().newInstance());
    } catch (MalformedURLException | ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
