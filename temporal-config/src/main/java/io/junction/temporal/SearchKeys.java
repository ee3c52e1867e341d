package io.junction.temporal;

import io.temporal.common.SearchAttributeKey;
import java.util.List;

/** The search attributes by which an operator finds writes in the Temporal UI. */
public final class SearchKeys {
  public static final SearchAttributeKey<String> WORKSPACE =
      SearchAttributeKey.forKeyword("JunctionWorkspace");
  public static final SearchAttributeKey<String> TABLE =
      SearchAttributeKey.forKeyword("JunctionTable");
  public static final SearchAttributeKey<String> PRINCIPAL =
      SearchAttributeKey.forKeyword("JunctionPrincipal");
  public static final SearchAttributeKey<String> VERB =
      SearchAttributeKey.forKeyword("JunctionVerb");
  public static final SearchAttributeKey<String> OUTCOME =
      SearchAttributeKey.forKeyword("JunctionOutcome");

  /** The longest keyword that Temporal's PostgreSQL visibility store holds. */
  public static final int MAX_LENGTH = 255;

  private SearchKeys() {}

  public static List<SearchAttributeKey<String>> all() {
    return List.of(WORKSPACE, TABLE, PRINCIPAL, VERB, OUTCOME);
  }
}
