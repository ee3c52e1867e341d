package io.junction.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The option of a command that can run inside an open transaction. */
final class TransactionOption {
  @Option(
      names = "--transaction",
      converter = Named.class,
      paramLabel = "ID|NAME",
      description = "Run inside this open transaction.")
  @Nullable String idOrName;

  /** An empty value comes from a shell variable that was never set. */
  static final class Named implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      if (text.isBlank()) {
        throw new TypeConversionException("expected a transaction's id or name, and it is empty");
      }
      return text;
    }
  }
}
