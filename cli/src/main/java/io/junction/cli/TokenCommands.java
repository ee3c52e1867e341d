package io.junction.cli;

import io.junction.client.JunctionClient;
import io.junction.client.TokensApi;
import io.junction.contract.Tenancy.NewToken;
import io.junction.contract.Tenancy.TokenInfo;
import io.junction.contract.Tenancy.TokenList;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "token",
    description = "Create, list or revoke tokens.",
    subcommands = {
      TokenCommands.Create.class,
      TokenCommands.ListAll.class,
      TokenCommands.Revoke.class
    })
final class TokenCommands {
  /** Works on the tokens of the named workspace, else on those of the token's own. */
  abstract static class InWorkspace extends ClientCommand {
    @Option(names = "--workspace", paramLabel = "NAME", description = "Default: the token's own.")
    @Nullable String named;

    abstract int runIn(String workspace, TokensApi tokens);

    @Override
    final int run() {
      JunctionClient client = named == null ? client() : admin();
      return runIn(named == null ? client.workspaces().current().name() : named, client.tokens());
    }
  }

  @Command(name = "create", description = "Create a token and print its secret, once.")
  static final class Create extends InWorkspace {
    @CommandLine.Parameters(
        paramLabel = "PRINCIPAL",
        description = "The user or service that it stands for.")
    String principal;

    @Option(
        names = "--role",
        paramLabel = "ROLE",
        description = "Also grant owner, editor, reader or member on the workspace.")
    @Nullable String role;

    @Option(names = "--act-as-users", description = "Let it act as the workspace's end users.")
    boolean actAsUsers;

    @Override
    int runIn(String workspace, TokensApi tokens) {
      return show(tokens.create(workspace, new NewToken(principal, role, actAsUsers)), this::print);
    }

    /** Only the secret goes to standard output, so that a script can capture it. */
    private void print(TokenInfo token) {
      String created = "Created token " + token.id() + " for " + token.principal();
      err().message(created + ". Its secret is shown only now.");
      out().line(Output.words(token.token()));
    }
  }

  @Command(name = "list", description = "List tokens, without their secrets.")
  static final class ListAll extends InWorkspace {
    @Override
    int runIn(String workspace, TokensApi tokens) {
      return show(new TokenList(tokens.list(workspace)), this::print);
    }

    private void print(TokenList list) {
      TextTable table =
          new TextTable(out(), "id", "principal", "acts as users", "created", "revoked");
      for (TokenInfo t : list.tokens()) {
        table.row(t.id(), t.principal(), t.actAsUsers(), t.createdAt(), t.revokedAt());
      }
      table.finishOr("No tokens.");
    }
  }

  @Command(name = "revoke", description = "Revoke a token.")
  static final class Revoke extends InWorkspace {
    @CommandLine.Parameters(paramLabel = "ID", description = "Its id, from token list.")
    UUID id;

    record Revoked(UUID id, boolean revoked) {}

    @Override
    int runIn(String workspace, TokensApi tokens) {
      tokens.revoke(workspace, id);
      return show(new Revoked(id, true), done -> out().line("Revoked token " + done.id()));
    }
  }
}
