package io.junction.contract;

import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What earlier statements of a connection or a script have set up for a statement.
 *
 * @param settings by the key of a {@link SqlSetting}. Those that have their default are left out
 * @param views in the order of their definition
 * @param namespaceChecked whether USE has checked the request's namespace, which then has both its
 *     parts. Its schema need not exist any more
 */
public record SqlContext(
    SortedMap<String, String> settings, List<TemporaryView> views, boolean namespaceChecked) {
  public static final SqlContext NONE = new SqlContext(new TreeMap<>(), List.of(), false);

  public static final int MAX_VIEWS = 100;

  public SqlContext {
    settings = Collections.unmodifiableSortedMap(new TreeMap<>(settings));
    views = List.copyOf(views);
  }

  public String get(SqlSetting setting) {
    return settings.getOrDefault(setting.key(), setting.defaultValue());
  }

  public ZoneId timeZone() {
    return ZoneId.of(get(SqlSetting.TIME_ZONE));
  }

  /** Whether a statement's expressions have the values that they have under the defaults. */
  public boolean evaluatesAsUsual() {
    return settings.keySet().stream().noneMatch(key -> SqlSetting.named(key).changesValues());
  }

  /** Refuses a value that the setting cannot have. */
  public SqlContext with(SqlSetting setting, String value) {
    SortedMap<String, String> all = new TreeMap<>(settings);
    all.put(setting.key(), setting.check(value));
    all.remove(setting.key(), setting.defaultValue());
    return new SqlContext(all, views, namespaceChecked);
  }

  /** Refuses a setting that is not on the allow-list, by its name. */
  public SqlContext with(Map<String, String> more) {
    SqlContext context = this;
    for (Map.Entry<String, String> each : more.entrySet()) {
      context = context.with(SqlSetting.named(each.getKey()), each.getValue());
    }
    return context;
  }

  public Optional<TemporaryView> view(String name) {
    return views.stream().filter(view -> view.hasName(name)).findAny();
  }

  /** It takes the place of a view with its name. */
  public SqlContext withView(TemporaryView view) {
    return withViews(
        Stream.concat(withoutView(view.name()).views.stream(), Stream.of(view)).toList());
  }

  public SqlContext withoutView(String name) {
    return withViews(views.stream().filter(view -> !view.hasName(name)).toList());
  }

  public SqlContext withViews(List<TemporaryView> all) {
    return new SqlContext(settings, all, namespaceChecked);
  }

  public SqlContext withNamespaceChecked(boolean checked) {
    return new SqlContext(settings, views, checked);
  }

  /** Refuses what no SET or CREATE TEMPORARY VIEW could have made. */
  public void check() {
    if (!Stream.concat(Stream.of(settings), views.stream().map(TemporaryView::settings))
        .allMatch(given -> NONE.with(given).settings.equals(given))) {
      throw JunctionException.invalid("Give settings with SqlContext.with, which spells them.");
    } else if (views.size() > MAX_VIEWS) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "There can be at most " + MAX_VIEWS + " temporary views. Drop one with DROP VIEW.");
    } else if (views.stream().mapToLong(TemporaryView::bytes).sum() > StatementRequest.MAX_BYTES) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "Temporary views can take at most 1 MiB together. Drop one with DROP VIEW.");
    }
  }
}
