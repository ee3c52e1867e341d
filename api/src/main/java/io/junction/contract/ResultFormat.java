package io.junction.contract;

/** A kind of file that a query's result can be downloaded as. Its code is the file's extension. */
public enum ResultFormat implements Coded {
  CSV("text/csv; charset=utf-8"),
  JSONL("application/x-ndjson"),
  PARQUET("application/vnd.apache.parquet");

  private final String mediaType;

  ResultFormat(String mediaType) {
    this.mediaType = mediaType;
  }

  public String mediaType() {
    return mediaType;
  }
}
