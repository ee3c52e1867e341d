package io.junction.ledger.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class IndexReversalTest {
  private static final UUID ANY = UUID.randomUUID();

  @Test
  void whatATransactionCreatedAndDroppedIsLeftOut() {
    SchemaEntry work = schema("work");
    Dataset scratch = pending(work);
    Dataset kept = pending(schema("default"));
    List<IndexEdit> made =
        List.of(
            new IndexEdit.CreateSchema(work, Map.of()),
            IndexEdit.Change.publishing(scratch),
            IndexEdit.Change.publishing(kept),
            dropping(scratch),
            new IndexEdit.DropSchema(work));

    assertThat(IndexReversal.of(made)).containsExactly(dropping(kept));
    assertThat(IndexReversal.scratch(made)).containsExactly(scratch.id());
  }

  private static IndexEdit dropping(Dataset table) {
    return IndexEdit.Change.of(table.at(Dataset.Stage.LIVE), table.at(Dataset.Stage.DROPPED));
  }

  private static SchemaEntry schema(String name) {
    return new SchemaEntry(UUID.randomUUID(), ANY, ANY, "main", name);
  }

  private static Dataset pending(SchemaEntry in) {
    return new Dataset(
        UUID.randomUUID(),
        ANY,
        ANY,
        in.id(),
        "main",
        in.name(),
        "t",
        Dataset.Kind.TABLE,
        Dataset.Stage.PENDING,
        ANY,
        null,
        null,
        null,
        false,
        false,
        null);
  }
}
