package io.junction.port.result;

import static org.apache.hive.service.rpc.thrift.TFetchOrientation.FETCH_FIRST;
import static org.apache.hive.service.rpc.thrift.TFetchOrientation.FETCH_NEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.service.result.HeldPages;
import io.junction.service.result.StoredRows;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hive.service.rpc.thrift.TFetchOrientation;
import org.apache.hive.service.rpc.thrift.TRowSet;
import org.junit.jupiter.api.Test;

class CursorTest {
  private static final List<QueryResult.Column> COLUMNS =
      List.of(new QueryResult.Column("n", "INT"));

  private final List<Integer> loaded = new ArrayList<>();

  @Test
  void eachPageIsLoadedOnceAndTheFirstNotAtAll() {
    assertThat(readAll(stored(new HeldPages()), FETCH_NEXT)).isEqualTo(upTo(3_000));
    assertThat(loaded).containsExactly(1, 2);
  }

  @Test
  void aPageThatHasLeftMemoryIsReadAgain() {
    assertThat(readAll(stored(new HeldPages(1)), FETCH_NEXT)).isEqualTo(upTo(3_000));
    assertThat(loaded).containsExactly(0, 0, 0, 1, 1, 1, 2, 2, 2);
  }

  @Test
  void itStartsAgainFromAnyPlace() {
    Cursor cursor = stored(new HeldPages());
    for (int i = 0; i < 4; i++) {
      cursor.fetch(FETCH_NEXT, 400);
    }
    assertThat(readAll(cursor, FETCH_FIRST)).isEqualTo(upTo(3_000));
    assertThat(readAll(cursor, FETCH_FIRST)).isEqualTo(upTo(3_000));
  }

  @Test
  void aListingThatFailedDoesNotGoOnWithoutTheLostRows() {
    Iterable<List<JsonNode>> rows =
        Iterables.transform(
            upTo(5),
            n -> {
              if (n == 2) {
                throw new JunctionException(ErrorCode.UNAVAILABLE, "The catalog is away.");
              }
              return ListedRows.row(n);
            });
    Cursor cursor = new Cursor(new ListedRows(COLUMNS, rows), ZoneOffset.UTC);

    assertThatThrownBy(() -> readAll(cursor, FETCH_NEXT)).hasMessageContaining("away");
    assertThatThrownBy(() -> cursor.fetch(FETCH_NEXT, 10)).hasMessageContaining("away");
  }

  @Test
  void aFetchThatWouldLookLikeTheEndIsRefused() {
    Cursor cursor = stored(new HeldPages());
    assertThatThrownBy(() -> cursor.fetch(FETCH_NEXT, 0)).hasMessageContaining("at least one");
    assertThatThrownBy(() -> cursor.fetch(TFetchOrientation.FETCH_LAST, 1))
        .hasMessageContaining("FETCH_LAST");
  }

  private Cursor stored(HeldPages held) {
    StoredRows.Source source =
        new StoredRows.Source() {
          @Override
          public QueryResult first() {
            return at("0");
          }

          @Override
          public QueryResult at(String link) {
            loaded.add(Integer.valueOf(link));
            return page(Integer.parseInt(link));
          }
        };
    return new Cursor(new StoredRows(page(0), source, held), ZoneOffset.UTC);
  }

  private static QueryResult page(int number) {
    return new QueryResult(
        COLUMNS,
        upTo(1_000).stream().map(n -> ListedRows.row(number * 1_000 + n)).toList(),
        number == 2 ? null : String.valueOf(number + 1));
  }

  private static List<Integer> readAll(Cursor cursor, TFetchOrientation first) {
    List<Integer> all = new ArrayList<>();
    TRowSet set = cursor.fetch(first, 400);
    for (; !cursor.ended(); set = cursor.fetch(FETCH_NEXT, 400)) {
      assertThat(set.getStartRowOffset()).isEqualTo(all.size());
      all.addAll(set.getColumns().get(0).getI32Val().getValues());
    }
    return all;
  }

  private static List<Integer> upTo(int end) {
    return IntStream.range(0, end).boxed().toList();
  }
}
