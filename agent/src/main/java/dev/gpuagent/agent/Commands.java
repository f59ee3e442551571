package dev.gpuagent.agent;

import dev.gpuagent.agent.options.BadOption;
import dev.gpuagent.agent.options.OptionParser;
import dev.gpuagent.agent.options.Options;
import dev.gpuagent.agent.output.ThisProcess;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.agent.remote.Request;

/** Carries out what comes through the attach API, from the command line or from jcmd. */
record Commands(Control control) {
  void obey(String text) {
    String version = ThisProcess.agentVersion();
    Request request = Request.decode(text, version);
    if (request == null) {
      Console.print(
          answer(fromJcmd(text.strip(), version))
              .text()
              .replaceFirst("^(?!gpuagent: |$)", "gpuagent: "));
    } else if (!request.version().equals(version)) {
      Reply.refusal(
              "this JVM has gpuagent "
                  + version
                  + " loaded: use that version's jar, or restart the JVM")
          .publish(request.token());
    } else {
      Reply reply = answer(request);
      if (reply.done() && !request.lockFile().isEmpty()) {
        control.stopWithCommand(request.token(), request.lockFile());
      }
      reply.publish(request.token());
    }
  }

  private Reply answer(Request request) {
    try {
      return switch (request.verb()) {
        case START, START_AND_WAIT -> start(request);
        case WATCH -> watch(request);
        case STATUS -> control.status();
        case STOP -> control.stop(request.recording());
      };
    } catch (BadOption e) {
      return Reply.refusal(String.valueOf(e.getMessage()));
    }
  }

  /** The options of a paused agent hold, unless the request gives others. */
  private Reply start(Request request) throws BadOption {
    OptionParser parser = new OptionParser().read(control.pausedOptions(), "");
    parser.options().paused = false;
    if (!request.folder().isEmpty() && !parser.options().hasFile) {
      parser.set("file", parser.options().file, request.folder());
    }
    parser.read(request.options(), request.folder());
    if (!request.file().isEmpty()) {
      parser.set("file", request.file(), request.folder());
    }
    Options options = parser.options();
    if (options.help || options.paused) {
      return Reply.refusal(
          options.help
              ? Options.HELP
              : "the option paused is for -javaagent: an attach starts recording");
    }
    return control.startOnRequest(
        options, request.token(), request.verb() == Request.Verb.START_AND_WAIT);
  }

  private Reply watch(Request request) throws BadOption {
    Options options =
        new OptionParser()
            .read(control.pausedOptions(), "")
            .read("paused=off,delay=0,timeline=off,quiet", "")
            .options();
    options.durationNs = 0;
    options.traced = false;
    return control.watch(options, request.token());
  }

  private static Request fromJcmd(String text, String version) {
    Request.Verb verb =
        text.equalsIgnoreCase("stop")
            ? Request.Verb.STOP
            : text.equalsIgnoreCase("status") ? Request.Verb.STATUS : Request.Verb.START;
    return new Request(version, "", verb, "", text, "", "", "");
  }
}
