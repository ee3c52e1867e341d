package io.junction.face;

import io.javalin.http.Context;
import io.junction.commit.IcebergJson;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import io.junction.http.RequestIo;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import java.io.IOException;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.RESTRequest;

/** One authenticated call to the face, with its path and body parsed on demand. */
record Exchange(Context http, Caller.Member caller) {
  static final int MAX_BODY = 16 << 20;

  String catalog() {
    return segment("prefix");
  }

  Namespace namespace() {
    return namespaceOf(segment("namespace"));
  }

  boolean wasHeld() {
    return http.attribute(FaceShares.HELD) != null;
  }

  RestQuery query() {
    return new RestQuery(http);
  }

  Namespace parent() {
    return namespaceOf(query().parent());
  }

  Lookups.Address address(Dataset.Kind kind) {
    return addressOf(segment(kind.code()));
  }

  /** A name in the path's namespace. */
  Lookups.Address addressOf(String name) {
    return new Lookups.Address(catalog(), namespace(), name);
  }

  <T extends RESTRequest> T body(Class<T> type) {
    return body(http, type);
  }

  static <T extends RESTRequest> T body(Context http, Class<T> type) {
    byte[] bytes = RequestIo.of(http).body(MAX_BODY, "Commit less at once.");
    try {
      T request = IcebergJson.mapper().readValue(bytes, type);
      request.validate();
      return request;
    } catch (IOException | RuntimeException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "The body is not a valid request: " + Text.shorten(String.valueOf(e.getMessage()), 300),
          e);
    }
  }

  /** Older clients write a space as +, and no name holds a +. */
  private String segment(String name) {
    return http.pathParam(name).replace('+', ' ');
  }

  private static Namespace namespaceOf(String text) {
    return text.isEmpty()
        ? Namespace.empty()
        : Namespace.of(Text.storable(text).split("\u001f", -1));
  }
}
