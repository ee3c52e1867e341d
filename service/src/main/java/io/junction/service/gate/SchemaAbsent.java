package io.junction.service.gate;

/**
 * The cause of a refusal for a schema that does not exist, where the principal would see it if it
 * did. To anyone else, a schema that is hidden and one that is absent must look the same.
 */
public final class SchemaAbsent extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public SchemaAbsent() {
    super(null, null, false, false);
  }
}
