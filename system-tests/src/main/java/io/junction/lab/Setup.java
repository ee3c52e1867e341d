package io.junction.lab;

import java.util.HashMap;
import java.util.Map;

/**
 * How a lab's workers run.
 *
 * @param restUpstream whether they use the reference REST server, through the upstream proxy, in
 *     place of the JDBC catalog. Both hold the same tables
 * @param settings further {@code JUNCTION_*} variables
 */
public record Setup(int workers, boolean restUpstream, Map<String, String> settings) {
  public static final Setup USUAL = new Setup(1, false, Map.of());

  public Setup {
    if (workers < 0) {
      throw new IllegalArgumentException("A lab cannot have " + workers + " workers.");
    }
    settings = Map.copyOf(settings);
  }

  public Setup with(String variable, String value) {
    Map<String, String> more = new HashMap<>(settings);
    more.put(variable, value);
    return new Setup(workers, restUpstream, more);
  }

  /** Whether new tables go to the lab's S3 server. */
  public boolean inS3() {
    return S3Server.WAREHOUSE.equals(settings.get("JUNCTION_WAREHOUSE"));
  }
}
