package io.junction.face;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.commit.Commit;
import io.junction.commit.Draft;
import io.junction.commit.IcebergJson;
import io.junction.commit.storage.Storage;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.rest.responses.GetNamespaceResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;

/** Sends what Trino 434 sends for the table {@code t}, and writes its files where Trino does. */
record TrinoRequests(Kit kit, String token) {
  static final String QUERY_ID = "20260101_120000_00001_abcde";
  private static final String SCHEMA = "/v1/main/namespaces/default";
  private static final String TABLE = SCHEMA + "/tables/t";
  private static final Map<String, String> PROPERTIES =
      Map.of("write.format.default", "PARQUET", "format-version", "2");
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  String proposedLocation() throws Exception {
    GetNamespaceResponse schema = read(send("GET", SCHEMA, ""), GetNamespaceResponse.class);
    return schema.properties().get("location") + "/t-" + UUID.randomUUID();
  }

  TableMetadata load() throws Exception {
    return read(send("GET", TABLE + "?snapshots=all", ""), LoadTableResponse.class).tableMetadata();
  }

  HttpResponse<String> stage(Schema columns, String location) throws Exception {
    CreateTableRequest request =
        CreateTableRequest.builder()
            .stageCreate()
            .withName("t")
            .withSchema(columns)
            .withLocation(location)
            .setProperties(new HashMap<>(PROPERTIES))
            .build();
    return send("POST", SCHEMA + "/tables", IcebergJson.mapper().writeValueAsString(request));
  }

  void create(Schema columns, int rows) throws Exception {
    TableMetadata staged =
        read(stage(columns, proposedLocation()), LoadTableResponse.class).tableMetadata();
    List<MetadataUpdate> updates =
        new ArrayList<>(
            List.of(
                new MetadataUpdate.AssignUUID(staged.uuid()),
                new MetadataUpdate.UpgradeFormatVersion(2),
                new MetadataUpdate.AddSchema(staged.schema()),
                new MetadataUpdate.SetCurrentSchema(-1),
                new MetadataUpdate.AddPartitionSpec(PartitionSpec.unpartitioned()),
                new MetadataUpdate.SetDefaultPartitionSpec(-1),
                new MetadataUpdate.AddSortOrder(SortOrder.unsorted()),
                new MetadataUpdate.SetDefaultSortOrder(-1),
                new MetadataUpdate.SetLocation(staged.location()),
                new MetadataUpdate.SetProperties(staged.properties())));
    updates.addAll(appending(staged, rows));
    assertOk(commit(List.of(new UpdateRequirement.AssertTableDoesNotExist()), updates));
  }

  HttpResponse<String> replace(Schema columns, String location, int rows) throws Exception {
    TableMetadata base = load();
    TableMetadata next =
        base.buildReplacement(
            columns, PartitionSpec.unpartitioned(), SortOrder.unsorted(), location, PROPERTIES);
    List<MetadataUpdate> updates = new ArrayList<>(next.changes());
    if (next.currentSchemaId() == base.currentSchemaId()) {
      updates.add(0, new MetadataUpdate.SetCurrentSchema(next.currentSchemaId()));
    }
    updates.addAll(appending(next, rows));
    return commit(UpdateRequirements.forReplaceTable(base, updates), updates);
  }

  HttpResponse<String> update(List<MetadataUpdate> updates) throws Exception {
    return commit(UpdateRequirements.forUpdateTable(load(), updates), updates);
  }

  HttpResponse<String> drop() throws Exception {
    return send("DELETE", TABLE + "?purgeRequested=true", "");
  }

  /** Writes a data file and its manifests. */
  List<MetadataUpdate> appending(TableMetadata table, int rows) throws Exception {
    DataFile file =
        DataFiles.builder(PartitionSpec.unpartitioned())
            .withPath(
                write(
                    LocationProviders.locationsFor(table.location(), table.properties())
                        .newDataLocation(UUID.randomUUID() + ".parquet")))
            .withFileSizeInBytes(1)
            .withRecordCount(rows)
            .build();
    Snapshot snapshot =
        new Draft(table, io())
            .table()
            .newFastAppend()
            .appendFile(file)
            .set("trino_query_id", QUERY_ID)
            .apply();
    return Commit.to(table).addingToMain(table, snapshot).updates();
  }

  String write(String location) throws Exception {
    try (OutputStream out = io().newOutputFile(location).create()) {
      out.write(1);
    }
    return location;
  }

  FileIO io() {
    return kit.get(Storage.class).io();
  }

  static void assertOk(HttpResponse<String> answer) {
    assertThat(answer.statusCode()).as(answer.body()).isIn(200, 204);
  }

  private HttpResponse<String> commit(List<UpdateRequirement> asserts, List<MetadataUpdate> updates)
      throws Exception {
    return send(
        "POST", TABLE, UpdateTableRequestParser.toJson(new Commit(asserts, updates).request()));
  }

  private HttpResponse<String> send(String method, String path, String body) throws Exception {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create(kit.catalog().properties().get("uri") + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .header("Authorization", "Bearer " + token)
            .header("User-Agent", "Apache-HttpClient/5.2.1 (Java/17)")
            .header("X-Client-Version", "Apache Iceberg 1.4.2 (commit f6bb917)")
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private static <T> T read(HttpResponse<String> answer, Class<T> type) throws Exception {
    assertOk(answer);
    return IcebergJson.mapper().readValue(answer.body(), type);
  }
}
