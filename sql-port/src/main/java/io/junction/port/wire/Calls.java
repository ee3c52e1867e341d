package io.junction.port.wire;

import static org.apache.thrift.TApplicationException.INTERNAL_ERROR;
import static org.apache.thrift.TApplicationException.PROTOCOL_ERROR;

import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import io.junction.http.SpillBuffer;
import io.junction.port.PortSession;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.hive.service.rpc.thrift.TFetchResultsReq;
import org.apache.hive.service.rpc.thrift.TOperationType;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.TProcessor;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.transport.TIOStreamTransport;

/** Makes one connection's requests into calls of its session, and their results into replies. */
final class Calls {
  /** The longest statement fits, with whatever a client sends beside it. */
  static final int MAX_REQUEST_BYTES = StatementRequest.MAX_SEED_BYTES + (1 << 20);

  /** The part of a request that names its call. */
  static final int HEAD_BYTES = 256;

  /** The number of connections is bound enough for requests up to this size. */
  private static final int SMALL_BYTES = 32 << 10;

  private static final short FETCH_LOG = 1;

  private final TProcessor processor;
  private final Shares.Share share;
  private final Refusals refusals;

  Calls(PortSession session, Shares.Share share, Refusals refusals) {
    this.processor = new TCLIService.Processor<TCLIService.Iface>(session);
    this.share = share;
    this.refusals = refusals;
  }

  /**
   * The reply, which the caller closes. It blocks for as long as the call takes.
   *
   * @param request only its head, if {@code size} is over the limit
   * @throws TException if the request names no call, so that there is nothing to reply to
   */
  @SuppressWarnings("try") // The room is only held.
  SpillBuffer answer(SpillBuffer request, int size) throws IOException, TException {
    TMessage call = new BoundedProtocol(request.read().readNBytes(HEAD_BYTES)).readMessageBegin();
    if (size > MAX_REQUEST_BYTES) {
      refusals.count(Refusal.TOO_LARGE);
      return error(
          call,
          PROTOCOL_ERROR,
          "The request is over " + (MAX_REQUEST_BYTES >> 20) + " MiB. Send a shorter statement.");
    }
    try (Shares.Room forRequest = size > SMALL_BYTES ? share.forRequest(size) : Shares.Room.NONE;
        Shares.Room forReply = fetchesRows(call, request) ? share.forFetch() : Shares.Room.NONE) {
      return process(call, new BoundedProtocol(request.read().readAllBytes()));
    } catch (JunctionException noRoom) {
      refusals.count(Refusal.BUSY);
      return error(call, INTERNAL_ERROR, noRoom.detail());
    }
  }

  /** A log is small, and a listing may wait for the upstream catalog, so neither takes room. */
  private static boolean fetchesRows(TMessage call, SpillBuffer request) throws IOException {
    if (!call.name.equals("FetchResults")) {
      return false;
    }
    TCLIService.FetchResults_args arguments = new TCLIService.FetchResults_args();
    try {
      TProtocol head = new BoundedProtocol(request.read().readNBytes(SMALL_BYTES));
      head.readMessageBegin();
      arguments.read(head);
    } catch (TException unusual) {
      return true;
    }
    TFetchResultsReq fetch = arguments.getReq();
    return fetch != null
        && fetch.getFetchType() != FETCH_LOG
        && fetch.getOperationHandle().getOperationType() == TOperationType.EXECUTE_STATEMENT;
  }

  private SpillBuffer process(TMessage call, BoundedProtocol request) {
    SpillBuffer reply = SpillBuffer.outsideShares();
    try {
      processor.process(request, output(new BufferedOutputStream(reply)));
      return reply;
    } catch (TException | RuntimeException e) {
      reply.close();
      return request.complete()
          ? error(call, INTERNAL_ERROR, Refusals.internal(e))
          : error(call, PROTOCOL_ERROR, "The request is cut short, or is not binary Thrift.");
    } finally {
      if (!request.complete()) {
        refusals.count(Refusal.MALFORMED);
      }
    }
  }

  private static SpillBuffer error(TMessage call, int type, String why) {
    SpillBuffer reply = SpillBuffer.outsideShares();
    writeError(reply, call, type, why);
    return reply;
  }

  /** Writes the reply that every Thrift client raises as an exception with this message. */
  static void writeError(OutputStream reply, TMessage call, int type, String why) {
    try {
      TProtocol output = output(reply);
      output.writeMessageBegin(new TMessage(call.name, TMessageType.EXCEPTION, call.seqid));
      new TApplicationException(type, why).write(output);
      output.writeMessageEnd();
    } catch (TException e) {
      throw new IllegalStateException("An error could not be written to memory", e);
    }
  }

  private static TProtocol output(OutputStream reply) throws TException {
    return new TBinaryProtocol(new TIOStreamTransport(reply));
  }
}
