package io.junction.client;

import io.junction.contract.Tenancy.NewToken;
import io.junction.contract.Tenancy.TokenInfo;
import io.junction.contract.Tenancy.TokenList;
import java.util.List;
import java.util.UUID;

/** A workspace's tokens, for its owners and for admins. */
public final class TokensApi {
  private final Transport transport;

  TokensApi(Transport transport) {
    this.transport = transport;
  }

  /** Only this answer holds the secret. */
  public TokenInfo create(String workspace, NewToken token) {
    return transport.send(HttpCall.post(path(workspace), token), TokenInfo.class);
  }

  public List<TokenInfo> list(String workspace) {
    return transport.send(HttpCall.get(path(workspace)), TokenList.class).tokens();
  }

  public void revoke(String workspace, UUID id) {
    transport.send(HttpCall.of("DELETE", path(workspace) + "/" + id, null), byte[].class);
  }

  private static String path(String workspace) {
    return WorkspacesApi.path(workspace) + "/tokens";
  }
}
