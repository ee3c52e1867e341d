package io.junction.engine.spark;

import io.junction.contract.Parameter;
import io.junction.contract.Parameters;
import io.junction.sql.SqlParser;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Names the items of list parameters, so that each is bound as a parameter of its own. */
public final class ListItems {
  private ListItems() {}

  /** For each marker that stands for a list, the names of its items. No parameter has those. */
  public static Map<String, List<String>> names(Parameters parameters) {
    Map<String, Parameter> byMarker = new LinkedHashMap<>(parameters.named());
    for (int i = 0; i < parameters.positional().size(); i++) {
      byMarker.put(SqlParser.positionalName(i), parameters.positional().get(i));
    }
    Map<String, List<String>> lists = new LinkedHashMap<>();
    int number = 0;
    for (Map.Entry<String, Parameter> marker : byMarker.entrySet()) {
      List<Parameter> items = marker.getValue().items();
      if (items != null) {
        List<String> names = new ArrayList<>();
        while (names.size() < items.size()) {
          number++;
          String name = "item" + number;
          if (!byMarker.containsKey(name)) {
            names.add(name);
          }
        }
        lists.put(marker.getKey(), names);
      }
    }
    return lists;
  }
}
