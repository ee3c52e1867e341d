package io.junction.port.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.nio.ByteBuffer;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TList;
import org.apache.thrift.protocol.TMap;
import org.apache.thrift.protocol.TProtocolException;
import org.apache.thrift.protocol.TSet;
import org.apache.thrift.protocol.TStruct;
import org.apache.thrift.transport.TMemoryInputTransport;
import org.apache.thrift.transport.TTransportException;

/** Reads one request. Thrift alone would follow any nesting, and mend text that is not UTF-8. */
final class BoundedProtocol extends TBinaryProtocol {
  static final int MAX_ELEMENTS = 1_000;
  static final int MAX_DEPTH = 16;

  private int depth;
  private boolean complete;

  BoundedProtocol(byte[] request) throws TTransportException {
    super(new TMemoryInputTransport(request), request.length, request.length);
  }

  /** Whether the request was read without a fault. */
  boolean complete() {
    return complete;
  }

  @Override
  public void readMessageEnd() {
    complete = depth == 0;
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // Thrift wraps the request's whole array.
  public String readString() throws TException {
    ByteBuffer text = readBinary();
    if (!Utf8.isWellFormed(text.array(), text.position(), text.remaining())) {
      throw new TProtocolException(
          TProtocolException.INVALID_DATA, "A text in the request is not UTF-8.");
    }
    return new String(text.array(), text.position(), text.remaining(), UTF_8);
  }

  @Override
  public TStruct readStructBegin() throws TException {
    enter(0);
    return super.readStructBegin();
  }

  @Override
  public void readStructEnd() {
    depth--;
  }

  @Override
  public TMap readMapBegin() throws TException {
    TMap map = super.readMapBegin();
    enter(map.size);
    return map;
  }

  @Override
  public void readMapEnd() {
    depth--;
  }

  @Override
  public TList readListBegin() throws TException {
    TList list = super.readListBegin();
    enter(list.size);
    return list;
  }

  @Override
  public void readListEnd() {
    depth--;
  }

  @Override
  public TSet readSetBegin() throws TException {
    TSet set = super.readSetBegin();
    enter(set.size);
    return set;
  }

  @Override
  public void readSetEnd() {
    depth--;
  }

  private void enter(int elements) throws TProtocolException {
    if (++depth > MAX_DEPTH) {
      throw new TProtocolException(
          TProtocolException.DEPTH_LIMIT, "The request is nested over " + MAX_DEPTH + " levels.");
    } else if (elements > MAX_ELEMENTS) {
      throw new TProtocolException(
          TProtocolException.SIZE_LIMIT,
          "A list or map in the request has over " + MAX_ELEMENTS + " elements.");
    }
  }
}
