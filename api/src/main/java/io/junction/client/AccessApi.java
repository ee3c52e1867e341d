package io.junction.client;

import io.junction.contract.Tenancy.AccessEvent;
import io.junction.contract.Tenancy.AccessEventPage;
import io.junction.contract.Tenancy.Grant;
import io.junction.contract.Tenancy.GrantList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who may do what in a workspace, and the record of those decisions. */
public final class AccessApi {
  private static final String GRANTS = "/v1/grants";

  private final Transport transport;

  AccessApi(Transport transport) {
    this.transport = transport;
  }

  public Grant grant(Grant grant) {
    return transport.send(HttpCall.post(GRANTS, grant), Grant.class);
  }

  public Grant revoke(Grant grant) {
    return transport.send(HttpCall.of("DELETE", GRANTS, grant), Grant.class);
  }

  public List<Grant> grants() {
    return transport.send(HttpCall.get(GRANTS), GrantList.class).grants();
  }

  /** Decisions, newest first, fetched as the stream is read. A null argument matches all. */
  public Stream<AccessEvent> events(@Nullable String principal, @Nullable Boolean allowed) {
    HttpCall call =
        HttpCall.get("/v1/access-events").with("principal", principal).with("allowed", allowed);
    AccessEventPage first = transport.send(call, AccessEventPage.class);
    return transport
        .pages(first, AccessEventPage.class, AccessEventPage::next)
        .flatMap(page -> page.events().stream());
  }
}
