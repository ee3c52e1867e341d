package io.junction.face;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.commit.IcebergJson;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.commons.support.AnnotationSupport;

/** What docs/engines.md says of the kit and of the routes is true. */
class KitDocsTest {
  @RegisterExtension final Kit kit = new Kit();

  @Test
  void everySkippedTestExistsAndIsCounted() throws IOException {
    Set<String> all =
        Stream.of(CatalogKitTest.class, ViewKitTest.class)
            .flatMap(type -> Stream.of(type.getMethods()))
            .filter(
                method ->
                    AnnotationSupport.isAnnotated(
                        method, org.junit.platform.commons.annotation.Testable.class))
            .map(Method::getName)
            .collect(toSet());
    List<String> whole =
        Kit.skipped().keySet().stream().filter(name -> !name.contains("#")).toList();

    assertThat(Kit.skipped().keySet()).allMatch(name -> all.contains(name.replaceFirst("#.*", "")));
    assertThat(Kit.skipped().values()).noneMatch(String::isBlank);
    assertThat(Files.readString(Kit.DOCS))
        .contains((all.size() - whole.size()) + " of their " + all.size() + " tests");
  }

  @Test
  void theFaceServesExactlyWhatItAdvertisesAndOnlyToATokensHolder() throws Exception {
    List<Endpoint> advertised =
        IcebergJson.mapper()
            .readValue(kit.send("GET", "/v1/config", true).body(), ConfigResponse.class)
            .endpoints();
    int known = 0;
    for (Field field : Endpoint.class.getFields()) {
      if (Modifier.isStatic(field.getModifiers()) && field.get(null) instanceof Endpoint endpoint) {
        known++;
        String path =
            endpoint.path().replace("{prefix}", "main").replaceAll("\\{[\\w-]+}", "default");
        assertThat(kit.send(endpoint.httpMethod(), path, false).statusCode())
            .as(endpoint.toString())
            .isIn(advertised.contains(endpoint) ? List.of(401) : List.of(404, 406));
      }
    }
    assertThat(advertised).hasSize(21).hasSizeLessThan(known);
  }
}
