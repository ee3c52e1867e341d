package io.junction.writes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.client.HistoryFilter;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.lab.EngineFiles;
import io.junction.lab.Entry;
import io.junction.lab.Lake;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Another engine commits to two tables at once, with Iceberg's own client. */
@SystemTest
@SideBySide
class EngineTransactionsIT {
  Lake lake;
  private RESTCatalog engine;

  @BeforeEach
  void createTables() {
    lake.ok("CREATE TABLE a (id INT)", "CREATE TABLE b (id INT)");
    engine = lake.catalog(lake.lab().faceProxy(lake.worker()), lake.token());
  }

  @Test
  void aResendAfterALostReplyLandsOnce() {
    List<TableCommit> both = appendToBoth(1);
    Fault lostReply = lake.faceFaults().once(Match.commit(), FaultAction.dropReply());

    assertThatThrownBy(() -> engine.commitTransaction(both)).isInstanceOf(RESTException.class);
    engine.commitTransaction(both);

    assertThat(lostReply.timesFired()).isEqualTo(1);
    assertThat(lake.rows("a")).containsExactly("1");
    assertThat(lake.rows("b")).containsExactly("1");
    assertThat(transactions()).extracting(Entry::outcome).containsExactly(Outcome.COMMITTED);
    for (String table : List.of("a", "b")) {
      assertThat(lake.client().history(HistoryFilter.ALL.withTable(table)))
          .extracting(Statement::verb)
          .containsExactly(Statement.TRANSACTION, "CREATE TABLE");
    }
    lake.assertInvariants();
  }

  @Test
  void aConflictOnOneTableLandsOnNeither() {
    List<TableCommit> stale = appendToBoth(1);
    lake.ok("INSERT INTO b VALUES (2)");

    assertThatThrownBy(() -> engine.commitTransaction(stale))
        .isInstanceOf(CommitFailedException.class);
    engine.commitTransaction(appendToBoth(3));

    assertThat(lake.rows("a")).containsExactly("3");
    assertThat(lake.rows("b")).containsExactlyInAnyOrder("2", "3");
    lake.assertInvariants();
  }

  private List<TableCommit> appendToBoth(int id) {
    return Stream.of("a", "b")
        .map(name -> TableIdentifier.of("default", name))
        .map(
            name -> {
              Table table = engine.loadTable(name);
              return EngineFiles.appending(name, table, EngineFiles.ofRow(table, id), Map.of());
            })
        .toList();
  }

  private List<Entry> transactions() {
    return lake.inspector().entries().stream()
        .filter(entry -> entry.verb().equals(Statement.TRANSACTION))
        .toList();
  }
}
