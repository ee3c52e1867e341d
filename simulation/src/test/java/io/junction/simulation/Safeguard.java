package io.junction.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A safeguard of the protocol, as the edit of its source that removes it. */
enum Safeguard {
  INTENT_BEFORE_FORWARDING("Fence", "receipt.stored() == Intents.Stored.YES && !fenced", "!fenced"),
  CONFIRM_REVOKES_FIRST("Settlement", "ledger.apply(id, new Event.Revoked(attempt));", ""),
  REVOKED_ATTEMPT_CANNOT_COMMIT(
      "Operation", "number && state.attempt().stage() == Stage.BOUND", "number"),
  EARLIER_ATTEMPT_CANNOT_COMMIT("Operation", "attempt() == number &&", ""),
  OVERDUE_ATTEMPT_CANNOT_COMMIT("Operation", "&& !overdue()", ""),
  CANCEL_REVOKES(
      "Lifecycle",
      "attempt = attempt.revoked(); cancelRequested = true;",
      "cancelRequested = true;"),
  NO_ATTEMPT_WHILE_COMMITTING(
      "Settlement",
      "op.committing() ? new Verdict.Unsettled",
      "op.committing() && !ledger.apply(id, new Event.Lost(op.state().intentSerial(), false)) ? new Verdict.Unsettled"),
  LOSS_NAMES_ITS_INTENT("Lifecycle", "Event.Lost e && e.serial() == intentSerial", "Event.Lost e"),
  ABSENCE_IS_NO_PROOF(
      "Evidence",
      "!intent.overtakenIn(table)) { return UNDECIDED;",
      "!intent.overtakenIn(table)) { return LOST;"),
  EVIDENCE_READS_THE_SIGNATURE(
      "Evidence", ".map(operationId.toString()::equals)", ".map(any -> true)"),
  GIVING_UP_VOIDS("IntentResolver", "if (voidable.isEmpty())", "if (true)"),
  NO_RESEND_WITHOUT_SNAPSHOT(
      "IntentResolver", "look.commit().creates() || !look.commit().snapshots().isEmpty()", "true"),
  ALTER_TAKES_A_SNAPSHOT("CommitChecks", "return checked.changesOnlyMetadata()", "return false"),
  MARK_ASSERTS_THE_HEAD("Signature", ".assertingMain(base)", ""),
  UNRESOLVED_MARKS_STAY("Committer", "resolver.unresolvedOn(table.table())", "java.util.Set.of()"),
  FILES_SYNCED_FIRST("Fence", "files.sync(chain.commit())", "{}"),
  SIGNATURE("Signature", "entries().forEach(summary::put);", ""),
  LANDS_ON_WHAT_IT_READ("CommitChecks", "op.readsTarget()", "false"),
  LOAD_SETTLES_OWN_COMMIT("PendingCommits", "settle(op, own);", ""),
  REFUSAL_SHUTS_OUT_TOKENS_COPIES(
      "Intents", "index.isShutOut(op.workspaceId(), snapshotId)", "false"),
  REFUSAL_REVOKES_THE_ATTEMPT(
      "Refusals",
      "shutOut(member, commits, failure);",
      "if (member instanceof Caller.Token) shutOut(member, commits, failure);"),
  NO_REFUSAL_AFTER_THE_FENCE("Refusals", "operations.withSnapshot(id).isEmpty()", "true"),
  EXPIRY_WAITS_FOR_INTENTS("Intents", "boolean quiet = holdQuiet(table);", "boolean quiet = true;"),
  EXPIRED_NUMBER_STAYS_USED("Intents", "expired >= request.sequenceNumber()", "false"),
  DROP_WAITS_FOR_INTENTS(
      "Intents", "return operations.committingTo(table).isEmpty();", "return true;"),
  DROPPED_TABLE_TAKES_NO_INTENT("Intents", ".orElse(Stored.DATASET_GONE)", ".orElse(Stored.YES)"),
  FAILED_CREATE_LEAVES_THE_INDEX("Lifecycle", "effects.add(Effect.COMPENSATE);", ""),
  LATE_CREATE_IS_DROPPED("Settlement", "op.state().intentSerial() > 0", "false"),
  STAGED_FILES_ARE_DELETED("Settlement", "files.deleteAll(location);", ""),
  PRIVILEGES("CommitChecks", "caller.rights().require(privilege, table)", "{}"),
  ONLY_THE_ADMITTED_TABLE("CallerRules", "attempt.op().targets().contains(datasetId)", "true"),
  ONLY_APPENDS_ARE_REBUILT(
      "Publisher",
      "commits.stream().allMatch(StagedCommit::appends)",
      "commits.stream().allMatch(c -> c.request().contains(\"added-records\"))"),
  ONLY_SUCCEEDED_STATEMENTS_LAND(
      "Publisher", ".filter(StagedCommit::counts)", ".filter(c -> c.metadataLocation() != null)"),
  ENDED_TRANSACTION_TAKES_NOTHING("Stager", "return Finish.TRANSACTION_ENDED;", ""),
  STATEMENT_KEEPS_ITS_CAP("Stager", "&& !rowLimits.stops(op, attempt, rows)", ""),
  LANDED_APPENDS_KEEP_THEIR_ROWS("Leftovers", "|| (closed.committed() && commit.counts())", ""),
  ROLLBACK_DELETES_FILES("Leftovers", "!landed.contains(snapshot.snapshotId())", "false"),
  READS_AS_OF_ONE_MOMENT("PrivateViews", "first == null ? current", "true ? current"),
  MOMENT_SETTLES_EARLIER_INTENTS("Moments", "matters.test(op) ?", "false ?"),
  GROUP_IS_SENT_WHOLE(
      "Looks",
      "Commit.inOrder(links.stream().map(Link::commit).toList())",
      "links.get(0).commit()"),
  GROUP_IS_RESOLVED_AS_ONE("Looks", "op.sharesTurn() ?", "false ?"),
  UNSETTLED_GROUP_IS_NOT_REBUILT(
      "GroupCommits", "written.stream().anyMatch(this::hasIntent)", "false"),
  FAULT_OF_A_GROUP_IS_NO_LOSS("Appends", "new Ticket.Fault(e)", "new Ticket.Lost(false)"),
  MEMBER_SIGNS_ITS_OWN_SNAPSHOT(
      "GroupCommits", "Signature.of(attempt.op())", "Signature.of(appends.get(0).attempt().op())"),
  MEMBER_KEEPS_ITS_CAP(
      "GroupCommits", "if (rowLimits.stops(", "if (attempt.op().dryRun() && rowLimits.stops("),
  MEMBER_NEEDS_THE_PRIVILEGE(
      "GroupCommits", "attempt.rights().require(Privilege.TABLE_WRITE_DATA, table);", ""),
  MEMBER_KEEPS_TO_ITS_TABLE(
      "GroupCommits",
      "CallerRules.requireOpenedFor(attempt, Action.WRITE_DATA, table.fullName(), table.id());",
      ""),
  ROW_CAP("RowLimits", "boolean overCap = cap != null", "boolean overCap = false && cap != null");

  private static final List<String> PACKAGES =
      List.of(
          "../ledger/src/main/java/io/junction/ledger/operation",
          "../commit/src/main/java/io/junction/commit",
          "../commit/src/main/java/io/junction/commit/append",
          "../commit/src/main/java/io/junction/commit/rules");

  private final String type;
  private final String code;
  private final String replacement;

  Safeguard(String type, String code, String replacement) {
    this.type = type;
    this.code = code;
    this.replacement = replacement;
  }

  /** Where to start looking, for those that few seeds show. It only saves time. */
  long firstSeed() {
    return switch (this) {
      case EARLIER_ATTEMPT_CANNOT_COMMIT -> 211;
      case NO_ATTEMPT_WHILE_COMMITTING -> 149;
      case LOSS_NAMES_ITS_INTENT -> 1_102;
      case REFUSAL_SHUTS_OUT_TOKENS_COPIES -> 95;
      case REFUSAL_REVOKES_THE_ATTEMPT -> 1_414;
      case NO_REFUSAL_AFTER_THE_FENCE -> 744;
      case EXPIRY_WAITS_FOR_INTENTS -> 164;
      case EXPIRED_NUMBER_STAYS_USED -> 449;
      case ENDED_TRANSACTION_TAKES_NOTHING -> 3_501;
      case GROUP_IS_RESOLVED_AS_ONE -> 105;
      default -> 0;
    };
  }

  /** Writes its class's source without it. The code may be laid out in any way. */
  Path removeInto(Path directory) throws IOException {
    String name = type + ".java";
    String source =
        Files.readString(
            PACKAGES.stream()
                .map(in -> Path.of(in, name))
                .filter(Files::exists)
                .findFirst()
                .orElseThrow());
    Matcher found =
        Pattern.compile(Stream.of(code.split(" ", -1)).map(Pattern::quote).collect(joining("\\s*")))
            .matcher(source);
    assertThat(found.results()).as("%s in %s", code, name).hasSize(1);
    return Files.writeString(
        directory.resolve(name), found.replaceFirst(Matcher.quoteReplacement(replacement)));
  }
}
