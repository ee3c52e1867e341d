package io.junction.service.maintenance;

/** One kind of upkeep. It is safe to run twice, at once on two workers, and to kill anywhere. */
public interface TableTask {
  /** A run with nothing to do makes no ledger entry. */
  TaskResult run(TaskRun run);
}
