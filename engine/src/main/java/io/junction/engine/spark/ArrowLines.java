package io.junction.engine.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.spark.connect.proto.LocalRelation;
import org.sparkproject.com.google.protobuf.ByteString;
import org.sparkproject.org.apache.arrow.memory.BufferAllocator;
import org.sparkproject.org.apache.arrow.memory.RootAllocator;
import org.sparkproject.org.apache.arrow.vector.VarCharVector;
import org.sparkproject.org.apache.arrow.vector.VectorSchemaRoot;
import org.sparkproject.org.apache.arrow.vector.ipc.ArrowStreamWriter;

/** Turns lines of UTF-8 into a relation with the one column {@code line}. */
final class ArrowLines {
  private ArrowLines() {}

  /** Every line ends in a line feed. */
  static LocalRelation relation(byte[] text) {
    ByteString.Output stream = ByteString.newOutput(text.length + 4096);
    try (BufferAllocator memory = new RootAllocator();
        VarCharVector lines = new VarCharVector("line", memory);
        VectorSchemaRoot batch = VectorSchemaRoot.of(lines);
        ArrowStreamWriter writer = new ArrowStreamWriter(batch, null, stream)) {
      lines.allocateNew(text.length + 1L, 128);
      int count = 0;
      int start = 0;
      for (int at = 0; at < text.length; at++) {
        if (text[at] == '\n') {
          lines.setSafe(count++, text, start, at - start);
          start = at + 1;
        }
      }
      batch.setRowCount(count);
      writer.writeBatch();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return LocalRelation.newBuilder().setData(stream.toByteString()).build();
  }
}
