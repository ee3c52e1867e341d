package io.junction.face;

/**
 * Another engine's commit was not forwarded, and may be sent again. The answer is 429, on which a
 * client keeps its files.
 */
class SendAgain extends RuntimeException {
  private static final long serialVersionUID = 1L;

  SendAgain(String why) {
    super(why + " Send the commit again.");
  }
}
