package dev.gpuagent.model;

import java.util.ArrayList;
import java.util.List;

/**
 * Two numbers that differ from one launch of a kernel to the next, and so are none of its own
 * attributes. They are an operation's last two.
 */
public enum Extras {
  NONE("", ""),
  QUEUE_TIMES("queued_to_start_ns", "submit_to_start_ns"),
  GRAPH_NODE("graph_id", "graph_node_id");

  private final String firstName;
  private final String secondName;

  Extras(String firstName, String secondName) {
    this.firstName = firstName;
    this.secondName = secondName;
  }

  /** Those that the attributes end with. */
  public static Extras in(List<Attribute> attributes) {
    String last = attributes.size() < 2 ? "" : attributes.get(attributes.size() - 1).name();
    return last.equals(QUEUE_TIMES.secondName)
        ? QUEUE_TIMES
        : last.equals(GRAPH_NODE.secondName) ? GRAPH_NODE : NONE;
  }

  public static List<Attribute> without(List<Attribute> attributes) {
    return in(attributes) == NONE
        ? attributes
        : List.copyOf(attributes.subList(0, attributes.size() - 2));
  }

  public List<Attribute> after(List<Attribute> attributes, long first, long second) {
    if (this == NONE) {
      return attributes;
    }
    List<Attribute> all = new ArrayList<>(attributes);
    all.add(Attribute.of(firstName, first));
    all.add(Attribute.of(secondName, second));
    return all;
  }
}
