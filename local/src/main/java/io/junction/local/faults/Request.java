package io.junction.local.faults;

/**
 * A request that reached a proxy.
 *
 * @param path decoded, without the query
 */
public record Request(String method, String path, String authorization, String body) {}
