package dev.hawser.conformance.report;

import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.TransportKind;
import java.net.URI;
import java.util.List;

/** One rule that a server is held to. */
public interface Check {
  /** Returns a name that stays the same in later releases. The part before the dot is its group. */
  String id();

  /** Returns how much its rule weighs. */
  Level level();

  /** Returns what a right server does. */
  String expectation();

  /** Returns how to mend a server that fails. */
  String remedy();

  /** Returns the revisions that it applies to, oldest first. */
  List<ProtocolVersion> revisions();

  /** Returns the transports that it applies to. */
  List<TransportKind> transports();

  /** Returns the section that it comes from, in the newest revision that it applies to. */
  URI section();
}
