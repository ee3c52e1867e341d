package io.junction.port;

import io.junction.lab.Lake;
import io.junction.local.Build;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.commons.io.function.Uncheck;

/** The two stock JDBC drivers that speak HiveServer2's protocol. */
public enum JdbcDriver {
  /** Its jar has its own Hadoop and Thrift, so it gets a class loader. */
  HIVE("jdbc:hive2://", "org.apache.hive.jdbc.HiveDriver"),
  KYUUBI("jdbc:kyuubi://", "org.apache.kyuubi.jdbc.KyuubiHiveDriver");

  static final Path JARS = Build.root().resolve("system-tests/target/sql-clients");
  static final Path HIVE_JAR = JARS.resolve("hive-jdbc-standalone.jar");

  private static final ClassLoader HIVE_LOADER =
      new URLClassLoader(
          new URL[] {Uncheck.get(() -> HIVE_JAR.toUri().toURL())},
          ClassLoader.getPlatformClassLoader());

  final String scheme;
  final String className;

  JdbcDriver(String scheme, String className) {
    this.scheme = scheme;
    this.className = className;
  }

  /** As the lake's owner. */
  public Connection connect(Lake lake) throws SQLException {
    return connect(lake.worker().sqlAddress(), Lake.OWNER, lake.token());
  }

  /** The address is a URL without its scheme, such as {@code localhost:10000/sales}. */
  public Connection connect(String address, String user, String token) throws SQLException {
    Properties login = new Properties();
    login.setProperty("user", user);
    login.setProperty("password", token);
    ClassLoader loader = this == HIVE ? HIVE_LOADER : JdbcDriver.class.getClassLoader();
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    // Hadoop's configuration finds its classes and files there.
    thread.setContextClassLoader(loader);
    try {
      Driver driver = (Driver) loader.loadClass(className).getConstructor().newInstance();
      return driver.connect(scheme + address, login);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot load " + className, e);
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  /** The lines that beeline would print for the statement. JDBC has no call for them. */
  static List<String> log(Statement statement) throws ReflectiveOperationException {
    Object lines =
        statement
            .getClass()
            .getMethod("getQueryLog", boolean.class, int.class)
            .invoke(statement, false, 100);
    return ((List<?>) lines).stream().map(String::valueOf).toList();
  }

  public static void execute(Connection connection, String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  /** A query's rows, as in {@code 1|ana|NULL}. */
  public static List<String> query(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return rows(statement.executeQuery(sql));
    }
  }

  /** Reads and closes a result. With labels, it gives only those columns. */
  static List<String> rows(ResultSet result, String... labels) throws SQLException {
    try (result) {
      int width = labels.length > 0 ? labels.length : result.getMetaData().getColumnCount();
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        List<String> cells = new ArrayList<>();
        for (int i = 0; i < width; i++) {
          String cell = result.getString(labels.length > 0 ? result.findColumn(labels[i]) : i + 1);
          cells.add(cell == null ? "NULL" : cell);
        }
        rows.add(String.join("|", cells));
      }
      return rows;
    }
  }
}
