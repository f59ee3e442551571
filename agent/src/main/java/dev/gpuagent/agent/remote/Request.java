package dev.gpuagent.agent.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A command, sent as the agent's option string.
 *
 * @param token names the reply
 * @param folder the caller's working folder
 * @param file the value of -f, or ""
 * @param recording the token of the only recording that a stop may end, or "" for any
 * @param lockFile the {@link CommandLock} of a command that waits, or ""
 */
public record Request(
    String version,
    String token,
    Verb verb,
    String folder,
    String options,
    String file,
    String recording,
    String lockFile) {
  private static final String MARK = "!";

  /** What is asked. */
  public enum Verb {
    START,
    /** As START, by a caller that waits for the summary. */
    START_AND_WAIT,
    /** Publishes the table of top each second, until a stop with this request's token. */
    TOP,
    STATUS,
    STOP
  }

  /** Takes "stop", "status" or a list of options. */
  public static Request fromJcmd(String text, String version) {
    Verb verb =
        text.equalsIgnoreCase("stop")
            ? Verb.STOP
            : text.equalsIgnoreCase("status") ? Verb.STATUS : Verb.START;
    return new Request(version, "", verb, "", text, "", "", "");
  }

  public Request withFile(String newFolder, String newFile) {
    return new Request(version, token, verb, newFolder, options, newFile, recording, lockFile);
  }

  public Request withLockFile(String path) {
    return new Request(version, token, verb, folder, options, file, recording, path);
  }

  public String encode() {
    return MARK
        + Stream.of(version, token, verb.name(), folder, options, file, recording, lockFile)
            .map(field -> URLEncoder.encode(field, UTF_8).replace("%2F", "/"))
            .collect(joining("&"));
  }

  /** Null for a plain list of options. Every version keeps its number and the token first. */
  public static @Nullable Request decode(String text, String ownVersion) {
    if (!text.startsWith(MARK)) {
      return null;
    }
    List<String> fields =
        Arrays.stream(text.substring(MARK.length()).split("&", -1))
            .map(field -> URLDecoder.decode(field, UTF_8))
            .toList();
    return fields.get(0).equals(ownVersion)
        ? new Request(
            fields.get(0),
            fields.get(1),
            Verb.valueOf(fields.get(2)),
            fields.get(3),
            fields.get(4),
            fields.get(5),
            fields.get(6),
            fields.get(7))
        : new Request(fields.get(0), fields.get(1), Verb.STATUS, "", "", "", "", "");
  }
}
