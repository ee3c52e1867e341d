package io.junction.cli;

import io.junction.contract.Statement;

/** The exit statuses of every command. */
final class Exit {
  static final int SUCCESS = 0;
  static final int FAILED = 1;
  static final int USAGE = 2;
  static final int UNKNOWN = 3;

  private Exit() {}

  static int of(Statement statement) {
    return switch (statement.state()) {
      case SUCCEEDED -> SUCCESS;
      case FAILED, CANCELLED -> FAILED;
      case RUNNING, UNRECOGNIZED -> UNKNOWN;
    };
  }

  /** The status of a command that was to stop the statement. */
  static int ofStopped(Statement statement) {
    return switch (statement.state()) {
      case FAILED, CANCELLED -> SUCCESS;
      case SUCCEEDED -> FAILED;
      case RUNNING, UNRECOGNIZED -> UNKNOWN;
    };
  }
}
