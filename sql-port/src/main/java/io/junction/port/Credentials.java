package io.junction.port;

import io.junction.ledger.access.Secret;

/** What a client signs in with. The user name counts only if the token may act as users. */
public record Credentials(String user, Secret token) {}
