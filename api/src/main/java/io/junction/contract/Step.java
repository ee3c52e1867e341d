package io.junction.contract;

/** The steps of the write protocol that a ledger entry can stand at. */
public enum Step implements Coded {
  OPEN,
  CLAIM,
  EXECUTE,
  CONFIRM,
  CLOSE,
  COMPENSATE
}
