package io.junction.spark.table;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.BatchScan;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.ScanTask;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ResidualEvaluator;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.shaded.com.fasterxml.jackson.databind.JsonNode;
import org.apache.iceberg.shaded.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.iceberg.util.JsonUtil;

/** Changes the tasks that Iceberg plans for a scan. */
public final class Scans {
  private Scans() {}

  /** The scan, and every refinement of it, with another way to plan its files. */
  public static BatchScan withTasks(
      BatchScan scan, Function<BatchScan, CloseableIterable<ScanTask>> planner) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("planFiles")) {
            return planner.apply(scan);
          }
          try {
            Object result = method.invoke(scan, arguments);
            return result instanceof BatchScan refined ? withTasks(refined, planner) : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (BatchScan)
        Proxy.newProxyInstance(
            BatchScan.class.getClassLoader(), new Class<?>[] {BatchScan.class}, handler);
  }

  /**
   * Corrects two faults of the readers. They fill in an identity partition's value without reading
   * it, which for a nested field makes a struct out of NULL. And ORC's reader skips stripes by
   * rules of its own, so it gets no filter.
   */
  static ScanTask corrected(ScanTask planned) {
    FileScanTask task = planned.asFileScanTask();
    PartitionSpec spec = task.spec();
    boolean orc = task.file().format() == FileFormat.ORC;
    if (!orc && spec.fields().stream().noneMatch(field -> isNestedIdentity(spec, field))) {
      return task;
    }
    JsonNode json = JsonUtil.parse(PartitionSpecParser.toJson(spec), node -> node);
    List<PartitionField> fields = spec.fields();
    for (int i = 0; i < fields.size(); i++) {
      if (isNestedIdentity(spec, fields.get(i))) {
        ((ObjectNode) json.get("fields").get(i)).put("transform", "void");
      }
    }
    return new BaseFileScanTask(
        task.file(),
        task.deletes().toArray(DeleteFile[]::new),
        SchemaParser.toJson(task.schema()),
        json.toString(),
        ResidualEvaluator.unpartitioned(orc ? Expressions.alwaysTrue() : task.residual()));
  }

  private static boolean isNestedIdentity(PartitionSpec spec, PartitionField field) {
    return field.transform().isIdentity()
        && spec.schema().asStruct().field(field.sourceId()) == null;
  }
}
