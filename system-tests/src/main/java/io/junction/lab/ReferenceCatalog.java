package io.junction.lab;

import static java.util.stream.Collectors.joining;

import io.junction.local.Build;
import io.junction.local.LocalStack;
import io.junction.local.Loopback;
import io.junction.local.Programs;
import io.junction.local.ServerProgram;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Runs {@link ReferenceCatalogMain} on the Iceberg release that its servlet belongs to. */
public final class ReferenceCatalog implements ServerProgram {
  private final int port = Loopback.freePort();
  private final LocalStack stack;

  private final S3Server s3;

  /** It keeps its tables in the stack's PostgreSQL, and their files on the disk or in S3. */
  public ReferenceCatalog(LocalStack stack, S3Server s3) {
    this.stack = stack;
    this.s3 = s3;
  }

  public URI address() {
    return Loopback.http(port);
  }

  @Override
  public ProcessBuilder command() throws IOException {
    Path own = Build.root().resolve("system-tests/target/reference-catalog");
    String rest =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(Build.classPath("system-tests"))
            .filter(jar -> !jar.matches(".*/org/apache/(iceberg|spark)/.*"))
            .collect(joining(File.pathSeparator));
    ProcessBuilder command =
        Programs.java(
            List.of("-Xmx256m", "-XX:+UseSerialGC"),
            String.join(File.pathSeparator, own + "/*", rest, own + "/last/*"),
            ReferenceCatalogMain.class.getName());
    command.environment().put("REFERENCE_JDBC_URL", stack.jdbcUrl());
    command.environment().put("REFERENCE_WAREHOUSE", stack.warehouse().toString());
    command.environment().put("REFERENCE_PORT", Integer.toString(port));
    command.environment().putAll(s3.environment());
    return command;
  }

  @Override
  public boolean ready() {
    return Loopback.get(port, "/v1/namespaces").isPresent();
  }
}
