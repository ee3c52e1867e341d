package io.junction.simulation;

/** What goes wrong, with how often it does relative to the run's rate. */
enum Fault {
  /** A worker dies between two steps. */
  CRASH(0.2),
  /** A worker stands still between two steps, often past every timeout. */
  STALL(0.2),
  /** PostgreSQL or the upstream does not answer. */
  OUTAGE(0.2),
  /** A transaction commits, and its caller is told that PostgreSQL is down. */
  LOST_LEDGER_REPLY(0.3),
  /** The upstream gets no commit. */
  LOST_COMMIT(5),
  /** The upstream gets a commit long after its sender had an answer. */
  LATE_COMMIT(5),
  DOUBLED_COMMIT(3),
  /** The upstream answers a commit with a refusal, whatever it does with it. */
  FALSE_REFUSAL(4),
  /** The upstream refuses every copy of one write's commits. */
  LASTING_REFUSAL(1),
  /** A client gives up on a request to the face, which may arrive later. */
  LATE_REQUEST(4),
  DOUBLED_REQUEST(4),
  /** The face's answer is lost, and the client sends its request again. */
  LOST_REPLY(20),
  /** Temporal runs a step a second time, at any later moment. */
  DOUBLED_STEP(1),
  /** Another worker that made the same finding stores it much later. */
  DOUBLED_FINDING(10),
  /** The workflow gives up on an attempt, which goes on. */
  STALLED_ATTEMPT(4),
  /** The engine reports success or failure, whatever has happened. */
  FALSE_REPORT(2),
  /** The caller has lost its grants for one request. */
  REVOKED_GRANT(0.5),
  /** A copy of a commit comes while that is under way, and its caller has lost its grants. */
  REFUSED_COPY(10),
  CANCEL(3),
  TERMINATED_WORKFLOW(2),
  /** A second run of a workflow starts, as after a reset. */
  DOUBLED_WORKFLOW(2),
  /** Another engine stops for good in the middle of its work. */
  VANISHED_ENGINE(4);

  final double weight;

  Fault(double weight) {
    this.weight = weight;
  }

  /** Those that are frequent where they happen are in one run of eight each. */
  boolean isIn(long seed) {
    return switch (this) {
      case LOST_REPLY -> seed % 8 == 0;
      case REFUSED_COPY -> seed % 8 == 6;
      default -> true;
    };
  }
}
