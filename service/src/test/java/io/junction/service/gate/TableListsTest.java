package io.junction.service.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.QueryResult;
import io.junction.contract.SchemaList;
import io.junction.contract.TableFilter;
import io.junction.contract.TablePage;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Subject;
import io.junction.service.dataset.TableLists;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableListsTest extends GateFixture {
  private final TableLists lists = part(TableLists.class);

  @Test
  void aPrincipalSeesOnlyWhatItIsGranted() {
    table(sales, "secret");
    table(schema(catalog("hr"), "pay"), "wages");
    grants.grant("ana", Role.READER, prices);

    assertThat(lists.schemas(rights("ana"), null).schemas())
        .containsExactly(
            new SchemaList.Entry("main.default", "main", "default", true),
            new SchemaList.Entry("main.sales", "main", "sales", false));
    assertThat(names("ana", TableFilter.ALL, 1)).containsExactly("main.sales.prices");
    assertThat(names("ana", TableFilter.ALL.matching("secret"), 1)).isEmpty();
    assertThat(names("nobody", TableFilter.ALL, 1)).isEmpty();
    for (String schema : List.of("hr.pay", "hr.absent")) {
      assertThatThrownBy(() -> names("ana", TableFilter.ALL.inSchema(schema), 1))
          .hasMessageContaining("not-found: There is no schema " + schema + ".");
    }
  }

  @Test
  void pagesOfAnySizeGiveEachTableOnce() {
    table(sales, "Zebra");
    table(sales, "apes");
    table(schema(main, "sales_eu"), "a_b");

    for (int size = 1; size <= 6; size++) {
      assertThat(names("owner", TableFilter.ALL, size))
          .containsExactly(
              "main.default.orders",
              "main.sales.apes",
              "main.sales.prices",
              "main.sales.Zebra",
              "main.sales_eu.a_b");
    }
    assertThat(names("owner", TableFilter.ALL.inSchema("SALES").matching("zEB"), 1))
        .containsExactly("main.sales.Zebra");
    assertThat(names("owner", TableFilter.ALL.matching("_"), 1))
        .containsExactly("main.sales_eu.a_b");
  }

  @Test
  void aSearchLooksAtTheSchemaOnlyIfItHasADot() {
    table(sales, "deposits");

    assertThat(names("owner", TableFilter.ALL.matching("dep"), 9))
        .containsExactly("main.sales.deposits");
    assertThat(names("owner", TableFilter.ALL.matching("ma"), 9)).isEmpty();
    assertThat(names("owner", TableFilter.ALL.matching("Sales.p"), 9))
        .containsExactly("main.sales.prices");
  }

  @Test
  void aViewsColumnsAreOnlyForItsReaders() {
    grants.grant("ana", Privilege.TABLE_LIST, view(home, "recent", "SELECT * FROM orders"));
    TableFilter filter = TableFilter.ALL.matching("recent").withColumns();

    assertThat(lists.tables(rights("owner"), filter, null, 9, name -> name).tables())
        .containsExactly(entry(List.of(new QueryResult.Column("id", "BIGINT"))));
    assertThat(lists.tables(rights("ana"), filter, null, 9, name -> name).tables())
        .containsExactly(entry(null));
  }

  private static TablePage.Entry entry(List<QueryResult.Column> columns) {
    return new TablePage.Entry("main.default.recent", "view", "main", "default", "recent", columns);
  }

  private List<String> names(String principal, TableFilter filter, int size) {
    List<String> names = new ArrayList<>();
    String after = null;
    do {
      TablePage page = lists.tables(rights(principal), filter, after, size, name -> name);
      page.tables().forEach(table -> names.add(table.name()));
      after = page.next();
    } while (after != null);
    return names;
  }

  private Rights rights(String principal) {
    return grants.rightsOf(new Subject(workspace, principal));
  }
}
