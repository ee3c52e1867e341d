package io.junction.commit.compact;

import io.junction.commit.changes.RowDigest;
import org.apache.iceberg.data.Record;

/**
 * A row of an old file.
 *
 * @param digest taken before any writer saw the values
 * @param bytes about what it takes of the heap
 */
record ReadRow(Record values, int position, RowDigest digest, long bytes) {}
