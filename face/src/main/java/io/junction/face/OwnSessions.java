package io.junction.face;

import io.javalin.http.Context;
import io.junction.commit.storage.S3Access;
import io.junction.commit.storage.Storage;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.rest.RESTUtil;

/**
 * Junction's own Spark sessions set up their catalog before their credential stands for anything.
 * So they bring their configuration along, and ask the face only for its routes, which are public.
 */
public final class OwnSessions {
  private static final String HEADER = "Junction-Config";
  private static final String ROUTES_ONLY = "routes";

  private OwnSessions() {}

  /** The client's properties that stand in for the face's answer about this catalog. */
  public static Map<String, String> configuration(Storage storage, String catalog) {
    Map<String, String> properties = new HashMap<>();
    storage.s3().map(S3Access::clientProperties).ifPresent(properties::putAll);
    properties.put("prefix", RESTUtil.encodePathSegment(catalog));
    properties.put("header." + HEADER, ROUTES_ONLY);
    return properties;
  }

  static boolean asksOnlyForRoutes(Context http) {
    return ROUTES_ONLY.equals(http.header(HEADER));
  }
}
