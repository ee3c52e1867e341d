package io.junction.ledger.db;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Properties;

/** Where PostgreSQL is, split so that the password stays out of the JDBC URL and of logs. */
public record PostgresAddress(String jdbcUrl, String user, String password) {
  /** Reads {@code postgresql://user:password@host:port/database?option=value}. */
  public static PostgresAddress parse(String url) {
    URI uri;
    try {
      uri = new URI(url);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException("it is not a URL: " + e.getReason());
    }
    if (!String.valueOf(uri.getScheme()).startsWith("postgres")
        || uri.getHost() == null
        || uri.getUserInfo() == null) {
      throw new IllegalArgumentException(
          "it must look like postgresql://user:password@host:port/database");
    }
    String[] login = uri.getUserInfo().split(":", 2);
    String port = uri.getPort() < 0 ? "" : ":" + uri.getPort();
    String query = uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery();
    return new PostgresAddress(
        "jdbc:postgresql://" + uri.getHost() + port + uri.getRawPath() + query,
        login[0],
        login.length > 1 ? login[1] : "");
  }

  /** The driver's properties, with timeouts so that a silent server cannot hold a thread. */
  public Properties properties() {
    Properties properties = new Properties();
    properties.setProperty("user", user);
    properties.setProperty("password", password);
    properties.setProperty("connectTimeout", "3");
    properties.setProperty("loginTimeout", "3");
    properties.setProperty("socketTimeout", "10");
    properties.setProperty("ApplicationName", "junction");
    return properties;
  }

  @Override
  public String toString() {
    return jdbcUrl;
  }
}
