package io.junction.worker;

import io.grpc.StatusRuntimeException;
import io.junction.contract.JunctionException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.sql.SQLException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * Stack traces for the log. An exception's message may quote a statement or a row, and a log cannot
 * be erased, so a message is left out unless its type is known to hold neither.
 */
final class StackTraces {
  private static final List<Class<?>> PLAIN_MESSAGES =
      List.of(
          SocketException.class,
          SocketTimeoutException.class,
          UnknownHostException.class,
          SSLException.class,
          FileSystemException.class,
          FileNotFoundException.class,
          NotFoundException.class,
          NullPointerException.class,
          ClassCastException.class,
          ClassNotFoundException.class,
          LinkageError.class,
          VirtualMachineError.class);

  private StackTraces() {}

  static String of(Throwable failure) {
    StringBuilder trace = new StringBuilder();
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Set<StackTraceElement> above = Set.of();
    for (Throwable t = failure; t != null && seen.add(t); t = t.getCause()) {
      trace.append(seen.size() > 1 ? "Caused by: " : "").append(headline(t)).append('\n');
      List<StackTraceElement> frames = List.of(t.getStackTrace());
      int own = frames.size();
      while (own > 1 && above.contains(frames.get(own - 1))) {
        own--;
      }
      frames.subList(0, own).forEach(frame -> trace.append("\tat ").append(frame).append('\n'));
      above = Set.copyOf(frames);
    }
    return trace.toString();
  }

  private static String headline(Throwable failure) {
    String type = failure.getClass().getName();
    if (failure instanceof JunctionException own) {
      return type + ": " + own.code().code();
    } else if (failure instanceof SQLException sql) {
      return type + ": SQLSTATE " + sql.getSQLState();
    } else if (failure instanceof StatusRuntimeException call) {
      return type + ": " + call.getStatus().getCode();
    }
    // The JVM reports a full or failing disk as a bare IOException.
    boolean storage =
        type.startsWith("software.amazon.awssdk.")
            || (type.equals(IOException.class.getName()) && failure.getCause() == null);
    return storage || PLAIN_MESSAGES.stream().anyMatch(plain -> plain.isInstance(failure))
        ? failure.toString()
        : type;
  }
}
