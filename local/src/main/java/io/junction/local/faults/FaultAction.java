package io.junction.local.faults;

import java.io.IOException;

/** What a fault does to a request. */
public record FaultAction(String name, Script script) {
  /** Every script calls {@link ProxiedCall#fire} at the moment its fault takes effect. */
  interface Script {
    void run(ProxiedCall call) throws IOException, InterruptedException;
  }

  /** Closes the connection without forwarding. */
  public static FaultAction dropRequest() {
    return new FaultAction("drop the request", ProxiedCall::fire);
  }

  /** Forwards, then closes the connection in place of the reply. */
  public static FaultAction dropReply() {
    return new FaultAction(
        "drop the reply",
        call -> {
          call.forward();
          call.fire();
        });
  }

  /** Answers with an Iceberg error of that status, without forwarding. */
  public static FaultAction refuse(int status) {
    return new FaultAction(
        "refuse with " + status, call -> call.fireAndAnswer(Reply.error(status)));
  }

  /** Forwards, then answers with an Iceberg error of that status, whatever really happened. */
  public static FaultAction falsify(int status) {
    return new FaultAction(
        "falsify as " + status,
        call -> {
          call.forward();
          call.fireAndAnswer(Reply.error(status));
        });
  }

  /** Answers 200 without forwarding. For a commit, the body is the table as it stands. */
  public static FaultAction pretendSuccess() {
    return new FaultAction(
        "pretend success",
        call -> {
          Reply table = call.getInstead();
          call.fireAndAnswer(table.status() == 200 ? table : Reply.json(200, "{}"));
        });
  }

  /** Forwards only on {@link Fault#release}, even if the sender is dead by then. */
  public static FaultAction holdRequest() {
    return new FaultAction(
        "hold the request",
        call -> {
          call.fire();
          call.awaitRelease();
          call.answer(call.forward());
        });
  }

  /** Answers with that error at once, and still forwards on {@link Fault#release}. */
  public static FaultAction holdRequestAndAnswer(int status) {
    return new FaultAction(
        "hold the request and answer " + status,
        call -> {
          call.fireAndAnswer(Reply.error(status));
          call.awaitRelease();
          call.forward();
        });
  }

  /** Forwards, and passes the reply on only on {@link Fault#release}. */
  public static FaultAction holdReply() {
    return new FaultAction(
        "hold the reply",
        call -> {
          Reply reply = call.forward();
          call.fire();
          call.awaitRelease();
          call.answer(reply);
        });
  }

  /** Changes nothing, so that the fault only counts and records. */
  public static FaultAction observe() {
    return new FaultAction("observe", call -> call.fireAndAnswer(call.forward()));
  }

  @Override
  public String toString() {
    return name;
  }
}
