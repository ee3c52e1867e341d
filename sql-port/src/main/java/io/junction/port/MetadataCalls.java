package io.junction.port;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.port.metadata.Dialect;
import io.junction.port.metadata.Metadata;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.hive.service.rpc.thrift.TCancelDelegationTokenReq;
import org.apache.hive.service.rpc.thrift.TCancelDelegationTokenResp;
import org.apache.hive.service.rpc.thrift.TDownloadDataReq;
import org.apache.hive.service.rpc.thrift.TDownloadDataResp;
import org.apache.hive.service.rpc.thrift.TGetCatalogsReq;
import org.apache.hive.service.rpc.thrift.TGetCatalogsResp;
import org.apache.hive.service.rpc.thrift.TGetColumnsReq;
import org.apache.hive.service.rpc.thrift.TGetColumnsResp;
import org.apache.hive.service.rpc.thrift.TGetCrossReferenceReq;
import org.apache.hive.service.rpc.thrift.TGetCrossReferenceResp;
import org.apache.hive.service.rpc.thrift.TGetDelegationTokenReq;
import org.apache.hive.service.rpc.thrift.TGetDelegationTokenResp;
import org.apache.hive.service.rpc.thrift.TGetFunctionsReq;
import org.apache.hive.service.rpc.thrift.TGetFunctionsResp;
import org.apache.hive.service.rpc.thrift.TGetInfoReq;
import org.apache.hive.service.rpc.thrift.TGetInfoResp;
import org.apache.hive.service.rpc.thrift.TGetInfoValue;
import org.apache.hive.service.rpc.thrift.TGetPrimaryKeysReq;
import org.apache.hive.service.rpc.thrift.TGetPrimaryKeysResp;
import org.apache.hive.service.rpc.thrift.TGetSchemasReq;
import org.apache.hive.service.rpc.thrift.TGetSchemasResp;
import org.apache.hive.service.rpc.thrift.TGetTableTypesReq;
import org.apache.hive.service.rpc.thrift.TGetTableTypesResp;
import org.apache.hive.service.rpc.thrift.TGetTablesReq;
import org.apache.hive.service.rpc.thrift.TGetTablesResp;
import org.apache.hive.service.rpc.thrift.TGetTypeInfoReq;
import org.apache.hive.service.rpc.thrift.TGetTypeInfoResp;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TOperationType;
import org.apache.hive.service.rpc.thrift.TRenewDelegationTokenReq;
import org.apache.hive.service.rpc.thrift.TRenewDelegationTokenResp;
import org.apache.hive.service.rpc.thrift.TSessionHandle;
import org.apache.hive.service.rpc.thrift.TSetClientInfoReq;
import org.apache.hive.service.rpc.thrift.TSetClientInfoResp;
import org.apache.hive.service.rpc.thrift.TStatus;
import org.apache.hive.service.rpc.thrift.TUploadDataReq;
import org.apache.hive.service.rpc.thrift.TUploadDataResp;
import org.jspecify.annotations.Nullable;

/** The calls that describe the server and list what it has, and those that it does not take. */
abstract class MetadataCalls implements TCLIService.Iface {
  final OpenSessions open;

  MetadataCalls(OpenSessions open) {
    this.open = open;
  }

  /** Runs a call, and gives its status. */
  abstract TStatus answer(@Nullable Object request, Runnable call);

  /** JDBC's isValid asks for the product's name, so the token is always checked. */
  @Override
  public TGetInfoResp GetInfo(TGetInfoReq request) {
    TGetInfoResp response = new TGetInfoResp();
    response.setInfoValue(TGetInfoValue.stringValue(""));
    Runnable call =
        () -> {
          Client client = open.get(request.getSessionHandle()).client();
          String principal = client.ask(caller -> caller.subject().principal());
          response.setInfoValue(Dialect.info(request.getInfoType(), principal));
        };
    response.setStatus(answer(request, call));
    return response;
  }

  /** An application's name changes nothing. */
  @Override
  public TSetClientInfoResp SetClientInfo(TSetClientInfoReq request) {
    return new TSetClientInfoResp(
        answer(request, () -> open.get(request.getSessionHandle()).client().check()));
  }

  @Override
  public TGetCatalogsResp GetCatalogs(TGetCatalogsReq request) {
    return list(
        request,
        request.getSessionHandle(),
        session -> session.list(TOperationType.GET_CATALOGS, Metadata::catalogs),
        TGetCatalogsResp::new,
        TGetCatalogsResp::setOperationHandle);
  }

  @Override
  public TGetSchemasResp GetSchemas(TGetSchemasReq request) {
    return list(
        request,
        request.getSessionHandle(),
        session -> session.list(TOperationType.GET_SCHEMAS, seen -> seen.schemas(request)),
        TGetSchemasResp::new,
        TGetSchemasResp::setOperationHandle);
  }

  @Override
  public TGetTablesResp GetTables(TGetTablesReq request) {
    return list(
        request,
        request.getSessionHandle(),
        session -> session.list(TOperationType.GET_TABLES, seen -> seen.tables(request)),
        TGetTablesResp::new,
        TGetTablesResp::setOperationHandle);
  }

  @Override
  public TGetColumnsResp GetColumns(TGetColumnsReq request) {
    return list(
        request,
        request.getSessionHandle(),
        session -> session.list(TOperationType.GET_COLUMNS, seen -> seen.columns(request)),
        TGetColumnsResp::new,
        TGetColumnsResp::setOperationHandle);
  }

  @Override
  public TGetPrimaryKeysResp GetPrimaryKeys(TGetPrimaryKeysReq request) {
    return list(
        request,
        request.getSessionHandle(),
        session -> session.list(TOperationType.UNKNOWN, seen -> seen.primaryKeys(request)),
        TGetPrimaryKeysResp::new,
        TGetPrimaryKeysResp::setOperationHandle);
  }

  @Override
  public TGetCrossReferenceResp GetCrossReference(TGetCrossReferenceReq request) {
    return list(
        request,
        request.getSessionHandle(),
        session -> session.list(TOperationType.UNKNOWN, seen -> Dialect.foreignKeys()),
        TGetCrossReferenceResp::new,
        TGetCrossReferenceResp::setOperationHandle);
  }

  @Override
  public TGetTableTypesResp GetTableTypes(TGetTableTypesReq request) {
    return list(
        request,
        request.getSessionHandle(),
        session -> session.list(TOperationType.GET_TABLE_TYPES, seen -> Dialect.tableTypes()),
        TGetTableTypesResp::new,
        TGetTableTypesResp::setOperationHandle);
  }

  @Override
  public TGetTypeInfoResp GetTypeInfo(TGetTypeInfoReq request) {
    return list(
        request,
        request.getSessionHandle(),
        session -> session.list(TOperationType.GET_TYPE_INFO, seen -> Dialect.types()),
        TGetTypeInfoResp::new,
        TGetTypeInfoResp::setOperationHandle);
  }

  @Override
  public TGetFunctionsResp GetFunctions(TGetFunctionsReq request) {
    return list(
        request,
        request.getSessionHandle(),
        session -> session.functions(request.getFunctionName()),
        TGetFunctionsResp::new,
        TGetFunctionsResp::setOperationHandle);
  }

  @Override
  public TGetDelegationTokenResp GetDelegationToken(TGetDelegationTokenReq request) {
    return new TGetDelegationTokenResp(unsupported("GetDelegationToken"));
  }

  @Override
  public TCancelDelegationTokenResp CancelDelegationToken(TCancelDelegationTokenReq request) {
    return new TCancelDelegationTokenResp(unsupported("CancelDelegationToken"));
  }

  @Override
  public TRenewDelegationTokenResp RenewDelegationToken(TRenewDelegationTokenReq request) {
    return new TRenewDelegationTokenResp(unsupported("RenewDelegationToken"));
  }

  @Override
  public TUploadDataResp UploadData(TUploadDataReq request) {
    return new TUploadDataResp(unsupported("UploadData"), noOperation());
  }

  @Override
  public TDownloadDataResp DownloadData(TDownloadDataReq request) {
    return new TDownloadDataResp(unsupported("DownloadData"), noOperation());
  }

  /** Runs a call that opens an operation. Thrift's responses have no type in common. */
  private <R> R list(
      Object request,
      TSessionHandle session,
      Function<Session, TOperationHandle> call,
      Function<TStatus, R> responseOf,
      BiConsumer<R, TOperationHandle> setHandle) {
    AtomicReference<TOperationHandle> opened = new AtomicReference<>();
    R response = responseOf.apply(answer(request, () -> opened.set(call.apply(open.get(session)))));
    Optional.ofNullable(opened.get()).ifPresent(handle -> setHandle.accept(response, handle));
    return response;
  }

  private static TStatus unsupported(String call) {
    return Failure.of(
            new JunctionException(ErrorCode.VERB_NOT_ALLOWED, "The SQL port has no " + call + "."))
        .status();
  }

  private static TOperationHandle noOperation() {
    return new TOperationHandle(Handles.of(new UUID(0, 0)), TOperationType.UNKNOWN, false);
  }
}
