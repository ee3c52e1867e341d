package io.junction.lab;

import static java.util.stream.Collectors.joining;

import io.junction.local.Build;
import io.junction.local.LocalStack;
import io.junction.local.Loopback;
import io.junction.local.Programs;
import io.junction.local.Server;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs {@link ReferenceCatalogMain} on the Iceberg release that its servlet belongs to. */
final class ReferenceCatalog implements Server {
  private final int port = Loopback.freePort();
  private final LocalStack stack;

  ReferenceCatalog(LocalStack stack) {
    this.stack = stack;
  }

  URI address() {
    return Loopback.http(port);
  }

  @Override
  public ProcessBuilder command() throws IOException {
    String ownIceberg = Build.root().resolve("system-tests/target/reference-catalog/*").toString();
    Stream<String> rest =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(Build.classPath("system-tests"))
            .filter(
                jar ->
                    !jar.contains("/org/apache/iceberg/") && !jar.contains("/org/apache/spark/"));
    ProcessBuilder command =
        Programs.java(
            List.of("-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"),
            Stream.concat(Stream.of(ownIceberg), rest).collect(joining(File.pathSeparator)),
            ReferenceCatalogMain.class.getName());
    command.environment().put("REFERENCE_JDBC_URL", stack.jdbcUrl());
    command.environment().put("REFERENCE_WAREHOUSE", stack.warehouse().toString());
    command.environment().put("REFERENCE_PORT", Integer.toString(port));
    return command;
  }

  @Override
  public boolean ready() {
    return Loopback.get(port, "/v1/namespaces").isPresent();
  }
}
