package dev.gpuagent.it.applications;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.VMDisconnectEvent;
import com.sun.jdi.request.ClassPrepareRequest;
import dev.gpuagent.it.harness.Running;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Does to a program what an IDE's debugger does. */
final class Debugger {
  static final String FLAG = "-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0";

  private final VirtualMachine machine;

  Debugger(Running program) throws Exception {
    AttachingConnector connector =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(each -> each.name().endsWith("SocketAttach"))
            .findFirst()
            .orElseThrow();
    program.await("its port", () -> program.out().endsWith("\n"));
    Map<String, Connector.Argument> arguments = connector.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue(program.out().replaceAll("\\D", ""));
    machine = connector.attach(arguments);
  }

  /** Runs the program to its end, and gives the callers. Swaps the class at the first stop. */
  List<String> stopAtEachCall(String className, String method) throws Exception {
    ClassPrepareRequest loading = machine.eventRequestManager().createClassPrepareRequest();
    loading.addClassFilter(className);
    loading.enable();
    List<String> callers = new ArrayList<>();
    while (true) {
      EventSet events = machine.eventQueue().remove();
      for (Event event : events) {
        if (event instanceof VMDisconnectEvent) {
          return callers;
        } else if (event instanceof ClassPrepareEvent loaded) {
          breakAt(loaded.referenceType(), method);
        } else if (event instanceof BreakpointEvent stop) {
          callers.add(stop.thread().frame(1).location().method().name());
          if (callers.size() == 1) {
            ReferenceType type = stop.location().declaringType();
            swap(type);
            breakAt(type, method);
          }
        }
      }
      events.resume();
    }
  }

  private void breakAt(ReferenceType type, String method) {
    machine
        .eventRequestManager()
        .createBreakpointRequest(type.methodsByName(method).get(0).location())
        .enable();
  }

  private void swap(ReferenceType type) throws IOException {
    try (InputStream in =
        getClass().getResourceAsStream("/" + type.name().replace('.', '/') + ".class")) {
      machine.redefineClasses(Map.of(type, in.readAllBytes()));
    }
  }
}
