package io.junction.port;

import io.junction.lab.Lake;
import io.junction.lab.Tools;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Map;

/** Runs the tests' Python scripts against a lake's SQL port. */
final class PyHive {
  /** A Python that has PyHive and SQLAlchemy. */
  static final String PYTHON = "python-pyhive";

  private PyHive() {}

  static ProcessBuilder command(String script, Lake lake, String token) throws URISyntaxException {
    ProcessBuilder python =
        new ProcessBuilder(
            Tools.get(PYTHON).toString(),
            Path.of(PyHive.class.getResource("/" + script).toURI()).toString());
    python.environment().clear();
    python
        .environment()
        .putAll(Map.of("PYTHONUTF8", "1", "PORT", "" + lake.worker().sqlPort(), "TOKEN", token));
    return python;
  }
}
