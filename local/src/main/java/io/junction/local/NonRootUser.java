package io.junction.local;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Lets PostgreSQL, which refuses to run as root, run in a root's stack. */
final class NonRootUser {
  private static final int NOBODY = 65534;

  private NonRootUser() {}

  /** The words to put before a command that is to own this directory. */
  static List<String> prefix(Path directory) throws IOException {
    if (new UnixSystem().getUid() != 0) {
      return List.of();
    }
    // In a user namespace root is called nobody, and its files stay its own.
    boolean givenAway = Files.getAttribute(directory, "unix:uid").equals(NOBODY);
    if (!givenAway && works(List.of("unshare", "--user"))) {
      return List.of("unshare", "--user");
    }
    // Containers often forbid that. Then become nobody, still able to pass through root's home.
    List<String> nobody =
        List.of(
            "setpriv",
            "--reuid=" + NOBODY,
            "--regid=" + NOBODY,
            "--clear-groups",
            "--securebits=+no_setuid_fixup",
            "--inh-caps=+dac_override",
            "--ambient-caps=+dac_override");
    if (!works(nobody)) {
      throw new StackException(
          "PostgreSQL does not run as root, and neither unshare nor setpriv works here."
              + " Run Junction as another user.");
    }
    try (Stream<Path> tree = Files.walk(directory)) {
      for (Path entry : tree.toList()) {
        Files.setAttribute(entry, "unix:uid", NOBODY, LinkOption.NOFOLLOW_LINKS);
      }
    }
    return nobody;
  }

  private static boolean works(List<String> prefix) {
    List<String> line = new ArrayList<>(prefix);
    line.add("true");
    return Programs.run(new ProcessBuilder(line)).succeeded();
  }
}
