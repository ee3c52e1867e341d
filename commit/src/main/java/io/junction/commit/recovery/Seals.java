package io.junction.commit.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.commit.Commit;
import io.junction.commit.Signature;
import io.junction.commit.SignedCommit;
import io.junction.contract.Json;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.recovery.Seal;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.jspecify.annotations.Nullable;

/**
 * Writes and opens seals, with AES-256-GCM. A plain hash would let a reader of the table test
 * guesses at a request, and a writer claim another's key. A seal opens only on its own table and
 * snapshot, beside its own signature.
 */
final class Seals {
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BYTES = 16;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final SecretKeySpec secret;

  Seals(String secretInBase64) {
    secret = new SecretKeySpec(Base64.getDecoder().decode(secretInBase64), "AES");
  }

  /** Puts a seal on a new table, or else on the commit's last snapshot if it has one. */
  SignedCommit attach(Operation op, SignedCommit table, Seal seal) {
    Commit commit = table.commit();
    Snapshot last = commit.creates() ? null : commit.lastSnapshot().orElse(null);
    if (last == null && !commit.creates()) {
      return table;
    }
    Long snapshotId = last == null ? null : last.snapshotId();
    String text = close(seal, place(table.table().id(), op.id(), op.principal(), snapshotId));
    Commit sealed =
        last == null
            ? commit.updating(new MetadataUpdate.SetProperties(Map.of(Signature.SEAL, text)))
            : new Commit(
                commit.requirements(),
                commit.updates().stream().map(update -> sealed(update, last, text)).toList());
    return new SignedCommit(table.table(), sealed, table.rows());
  }

  /** Empty unless this ledger made the seal for this very place. */
  Optional<Seal> open(SealedSignature found) {
    byte[] bytes;
    try {
      bytes = Base64.getUrlDecoder().decode(found.seal());
    } catch (IllegalArgumentException notBase64) {
      return Optional.empty();
    }
    if (bytes.length < NONCE_BYTES + TAG_BYTES) {
      return Optional.empty();
    }
    byte[] place =
        place(found.datasetId(), found.operationId(), found.principal(), found.snapshotId());
    try {
      byte[] json =
          cipher(Cipher.DECRYPT_MODE, Arrays.copyOf(bytes, NONCE_BYTES), place)
              .doFinal(bytes, NONCE_BYTES, bytes.length - NONCE_BYTES);
      return Optional.of(Json.read(new String(json, UTF_8), Seal.class));
    } catch (AEADBadTagException forged) {
      return Optional.empty();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private String close(Seal seal, byte[] place) {
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    try {
      byte[] hidden =
          cipher(Cipher.ENCRYPT_MODE, nonce, place).doFinal(Json.write(seal).getBytes(UTF_8));
      return Base64.getUrlEncoder()
          .withoutPadding()
          .encodeToString(ArrayUtils.addAll(nonce, hidden));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private Cipher cipher(int mode, byte[] nonce, byte[] place) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, secret, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
    cipher.updateAAD(place);
    return cipher;
  }

  private static byte[] place(
      UUID datasetId, UUID operationId, String principal, @Nullable Long snapshotId) {
    return Json.write(List.of(datasetId, operationId, principal, String.valueOf(snapshotId)))
        .getBytes(UTF_8);
  }

  private static MetadataUpdate sealed(MetadataUpdate update, Snapshot last, String seal) {
    if (!(update instanceof MetadataUpdate.AddSnapshot add)
        || add.snapshot().snapshotId() != last.snapshotId()) {
      return update;
    }
    ObjectNode json = Json.read(SnapshotParser.toJson(last), ObjectNode.class);
    json.withObjectProperty("summary").put(Signature.SEAL, seal);
    return new MetadataUpdate.AddSnapshot(SnapshotParser.fromJson(json.toString()));
  }
}
