package io.junction.lab;

import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.rest.RESTCatalog;

/** Iceberg's own REST client, which reads and writes files on the disk and in S3. */
final class Catalogs {
  private Catalogs() {}

  static RESTCatalog open(URI address, Map<String, String> more) {
    Map<String, String> properties = new HashMap<>(more);
    properties.put("uri", address.toString());
    properties.putIfAbsent("rest.auth.type", "none");
    properties.put("rest-metrics-reporting-enabled", "false");

    RESTCatalog catalog = new RESTCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize("lab", properties);
    return catalog;
  }
}
