package io.junction.port.wire;

import io.junction.contract.Coded;

/** Why the port turned a connection or a request away. */
enum Refusal implements Coded {
  /** Not SASL PLAIN, or not Thrift. */
  MALFORMED,
  /** The token or the user name. */
  SIGN_IN,
  /** No connection or no room was free, or the token could not be checked. */
  BUSY,
  TOO_LARGE,
  /** Too slow to sign in, to send a request or to take a reply. */
  STALLED,
  IDLE
}
