package dev.hawser.tls.internal;

/** Says why TLS material is refused. It has no cause, since a parser's message may quote a file. */
public final class BadMaterial extends Exception {
  private static final long serialVersionUID = 1;

  BadMaterial(String why) {
    super(why);
  }
}
