package io.junction.face;

import static java.util.Objects.requireNonNull;

import io.junction.commit.rules.CallerRules;
import io.junction.commit.storage.S3Access;
import io.junction.commit.storage.S3Path;
import io.junction.commit.storage.Storage;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.face.signing.S3Request;
import io.junction.face.signing.S3Signer;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.Staging;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.requests.RemoteSignRequest;
import org.apache.iceberg.rest.responses.ImmutableRemoteSignResponse;
import org.apache.iceberg.rest.responses.RemoteSignResponse;
import software.amazon.awssdk.core.exception.SdkException;

/** Iceberg's remote signing: other engines reach a table's files in S3 without holding a key. */
final class RemoteSigning {

  private final Storage storage;
  private final Datasets datasets;
  private final Staging staging;
  private final Ledger ledger;
  private final Lookups lookups;

  @Inject
  RemoteSigning(
      Storage storage, Datasets datasets, Staging staging, Ledger ledger, Lookups lookups) {
    this.storage = storage;
    this.datasets = datasets;
    this.staging = staging;
    this.ledger = ledger;
    this.lookups = lookups;
  }

  /** What tells a client to have this table's requests signed. Our own engine has a key. */
  Map<String, String> offer(Exchange x, String name, TableMetadata table) {
    if (x.caller().gated()
        || storage.inS3(table.location()).isEmpty()
        || "none".equalsIgnoreCase(x.http().header("X-Iceberg-Access-Delegation"))) {
      return Map.of();
    }
    String route =
        ResourcePaths.forCatalogProperties(
                Map.of("prefix", RESTUtil.encodePathSegment(x.catalog())))
            .remoteSign(TableIdentifier.of(x.namespace(), name));
    return Map.of(
        "s3.remote-signing-enabled",
        "true",
        // Iceberg's Java client finds the route by itself from 1.12 on.
        "s3.signer.endpoint",
        route,
        // PyIceberg signs remotely only through fsspec.
        "s3.signer",
        "S3V4RestSigner",
        "py-io-impl",
        "pyiceberg.io.fsspec.FsspecFileIO",
        // It shares one signer among tables whose storage settings are equal. This one is never
        // sent.
        "client.session-token",
        "table-" + table.uuid());
  }

  RemoteSignResponse sign(Exchange x) {
    Caller.Member caller = x.caller();
    Lookups.Address at = x.address(Dataset.Kind.TABLE);
    RemoteSignRequest asked = x.body(RemoteSignRequest.class);
    if (caller.gated()) {
      throw S3Request.refused("Junction's own Spark uses its own storage key");
    }
    S3Access s3 = storage.s3().orElseThrow();
    S3Request request = S3Request.of(asked, s3.origins(), s3.pathStyle());
    Dataset table =
        staged(caller, at, request)
            .orElseGet(() -> lookups.dataset(caller, at, Dataset.Kind.TABLE));
    S3Path home =
        homeHolding(table, request)
            .orElseThrow(
                () -> S3Request.refused("it reaches outside the location of " + table.fullName()));
    checkAttempt(caller, table, request);
    caller.rights().require(privilege(caller, table, home, request), table);
    // An adopted table's location can be another table's too, or have one inside it.
    if (datasets.anotherAt(request.path().directoriesFrom(home), table)) {
      throw S3Request.refused("another table has its location there too");
    }
    try {
      checkKeepsHistory(home, request);
      return ImmutableRemoteSignResponse.builder()
          .uri(asked.uri())
          .headers(S3Signer.sign(request, s3))
          .build();
    } catch (SdkException e) {
      throw new JunctionException(ErrorCode.UNAVAILABLE, "The worker cannot reach S3.", e);
    }
  }

  /** A staged create has no name yet. It is known by its location, and only to its creator. */
  private Optional<Dataset> staged(Caller.Member caller, Lookups.Address at, S3Request request) {
    return staging.stagedAs(caller.subject(), at.name()).stream()
        .filter(table -> Names.same(table.fullName(), at.fullName()))
        .filter(table -> homeHolding(table, request).isPresent())
        .filter(
            table -> {
              Operation op = ledger.get(requireNonNull(table.operationId()));
              return !op.hasWorkflow() && op.live(op.attempt());
            })
        .findFirst();
  }

  private Optional<S3Path> homeHolding(Dataset table, S3Request request) {
    return storage
        .inS3(requireNonNull(table.location()))
        .filter(home -> home.holds(request.path()));
  }

  /** A lease's credential writes to its table alone, and only until the lease ends. */
  private static void checkAttempt(Caller.Member caller, Dataset table, S3Request request) {
    if (!(caller instanceof Caller.Attempt attempt)) {
      return;
    }
    Operation op = attempt.op();
    if (request.kind() != S3Request.Kind.READ) {
      CallerRules.requireLive(caller);
      CallerRules.requireOpenedFor(caller, Action.WRITE_DATA, table.fullName(), table.id());
    } else if (op.intentOn(table.id()).isEmpty() || TableReads.pastGrace(op)) {
      // A client reads its own manifests once more after its commit has ended the lease.
      CallerRules.requireLive(caller);
    }
  }

  private static Privilege privilege(
      Caller.Member caller, Dataset table, S3Path home, S3Request request) {
    if (table.state() != Dataset.Stage.LIVE) {
      // Once its create is past the fence, a staged table's files may be committed ones.
      return request.kind() == S3Request.Kind.DELETE
          ? Privilege.CATALOG_MANAGE_CONTENT
          : Privilege.TABLE_CREATE;
    }
    Rights rights = caller.rights();
    return switch (request.kind()) {
      // An append builds on the table's manifests.
      case READ ->
          !rights.has(Privilege.TABLE_READ_DATA, table)
                  && rights.has(Privilege.TABLE_WRITE_DATA, table)
                  && home.resolve("metadata").holds(request.path())
              ? Privilege.TABLE_WRITE_DATA
              : Privilege.TABLE_READ_DATA;
      case CREATE, UPLOAD -> Privilege.TABLE_WRITE_DATA;
      // The face cannot tell a committed file from a leftover, so no mere writer deletes either.
      case DELETE -> Privilege.CATALOG_MANAGE_CONTENT;
    };
  }

  private void checkKeepsHistory(S3Path home, S3Request request) {
    if (request.kind() == S3Request.Kind.READ) {
      return;
    }
    S3Path path = request.path();
    if (path.key().endsWith(".metadata.json") || path.key().endsWith(".metadata.json.gz")) {
      throw S3Request.refused("only the catalog writes and deletes metadata files");
    } else if (request.kind() == S3Request.Kind.DELETE && home.resolve("metadata").holds(path)) {
      // A manifest is checked once, at its commit. Deleted, it could be uploaded again as another.
      throw S3Request.refused("manifests are never deleted through the face");
    } else if (request.kind() == S3Request.Kind.CREATE
        && storage.io().newInputFile(path.location()).exists()) {
      // For a store that ignores the signed If-None-Match.
      throw S3Request.refused("the file exists, and a table's files are never overwritten");
    }
  }
}
