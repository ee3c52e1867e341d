package io.junction.port.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.hive.service.rpc.thrift.TFetchOrientation;
import org.apache.hive.service.rpc.thrift.TFetchResultsReq;
import org.apache.hive.service.rpc.thrift.THandleIdentifier;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TOperationType;
import org.apache.hive.service.rpc.thrift.TSessionHandle;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.transport.TMemoryBuffer;
import org.apache.thrift.transport.TMemoryInputTransport;

/** A client that can send any bytes, and stop at any point. */
final class RawClient implements AutoCloseable {
  private static final THandleIdentifier ID =
      new THandleIdentifier(ByteBuffer.allocate(16), ByteBuffer.allocate(16));

  /** Writes a call's arguments. */
  interface Arguments {
    void write(TProtocol out) throws TException;
  }

  final Socket socket = new Socket();
  final DataInputStream in;

  RawClient(int port) throws IOException {
    socket.setReceiveBufferSize(64 << 10);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(20_000);
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    in = new DataInputStream(socket.getInputStream());
  }

  static byte[] sasl(int status, byte[] payload) {
    return ByteBuffer.allocate(5 + payload.length)
        .put((byte) status)
        .putInt(payload.length)
        .put(payload)
        .array();
  }

  static byte[] frame(byte[] message) {
    return ByteBuffer.allocate(4 + message.length).putInt(message.length).put(message).array();
  }

  static byte[] call(String name, Arguments arguments) throws TException {
    TMemoryBuffer bytes = new TMemoryBuffer(64);
    TProtocol out = new TBinaryProtocol(bytes);
    out.writeMessageBegin(new TMessage(name, TMessageType.CALL, 7));
    arguments.write(out);
    return Arrays.copyOf(bytes.getArray(), bytes.length());
  }

  static TExecuteStatementReq statement(String sql) {
    return new TExecuteStatementReq(new TSessionHandle(ID), sql);
  }

  static byte[] execute(TExecuteStatementReq request) throws TException {
    return call("ExecuteStatement", new TCLIService.ExecuteStatement_args(request)::write);
  }

  static byte[] execute(String sql) throws TException {
    return execute(statement(sql));
  }

  static byte[] fetch(int rows) throws TException {
    return fetch(TOperationType.EXECUTE_STATEMENT, rows);
  }

  static byte[] fetch(TOperationType of, int rows) throws TException {
    TOperationHandle handle = new TOperationHandle(ID, of, true);
    TFetchResultsReq request = new TFetchResultsReq(handle, TFetchOrientation.FETCH_NEXT, rows);
    return call("FetchResults", new TCLIService.FetchResults_args(request)::write);
  }

  void send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  /** The refusal, or an empty text. */
  String signIn(String plain) throws IOException {
    send(sasl(1, "PLAIN".getBytes(UTF_8)));
    send(sasl(2, plain.getBytes(UTF_8)));
    return saslAnswer();
  }

  String saslAnswer() throws IOException {
    byte status = in.readByte();
    String text = new String(in.readNBytes(in.readInt()), UTF_8);
    return status == 5 ? text : "refused: " + text;
  }

  String ask(byte[] message) throws IOException, TException {
    send(frame(message));
    return reply();
  }

  /** The text that {@link FakePort} answered, or {@code error:} and an exception's message. */
  String reply() throws IOException, TException {
    TProtocol reply = new TBinaryProtocol(new TMemoryInputTransport(in.readNBytes(in.readInt())));
    TMessage message = reply.readMessageBegin();
    if (message.seqid != 7) {
      throw new IOException("The reply is not to this request: " + message);
    } else if (message.type == TMessageType.EXCEPTION) {
      return "error: " + TApplicationException.readFrom(reply).getMessage();
    } else if (message.name.equals("FetchResults")) {
      TCLIService.FetchResults_result result = new TCLIService.FetchResults_result();
      result.read(reply);
      return result.getSuccess().getStatus().getErrorMessage();
    }
    TCLIService.ExecuteStatement_result result = new TCLIService.ExecuteStatement_result();
    result.read(reply);
    return result.getSuccess().getStatus().getErrorMessage();
  }

  /** Waits for the port's next move, and tells whether that is to end the connection. */
  boolean isCut() throws IOException {
    try {
      return in.read() < 0;
    } catch (SocketException reset) {
      return true;
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
