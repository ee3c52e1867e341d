package io.junction.local;

import io.junction.contract.Json;
import java.net.URI;
import java.util.Map;

/** The file by which client commands and scripts find a running stack. */
record LocalJson(
    URI api,
    URI catalog,
    String thrift,
    String temporal,
    URI temporalUi,
    String spark,
    String postgres,
    String token,
    String adminToken,
    Map<String, Long> pids) {
  static final String FILE = "local.json";

  static LocalJson of(
      LocalStack stack, LocalWorker worker, String ownerToken, Map<String, Long> pids) {
    return new LocalJson(
        worker.api(),
        worker.face(),
        worker.sqlAddress(),
        stack.temporalAddress(),
        stack.temporalUi(),
        stack.sparkUrl(),
        stack.postgresUrl(),
        ownerToken,
        stack.adminToken(),
        pids);
  }

  void saveIn(DataDirectory directory) {
    directory.writePrivately(FILE, Json.mapper().valueToTree(this).toPrettyString() + "\n");
  }
}
