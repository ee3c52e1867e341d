"""Uses PyHive as dbt-spark does. Reads a statement from each line, and answers with a line."""

import json
import os
import sys

from pyhive import exc, hive
from TCLIService.ttypes import TOperationState as State

connection = hive.connect(
    host="127.0.0.1",
    port=int(os.environ["PORT"]),
    username="dbt",
    password=os.environ["TOKEN"],
    auth="CUSTOM",
    configuration={"spark.sql.ansi.enabled": "false"},
)


def run(sql, bindings):
    # A new cursor each time, and none is closed.
    cursor = connection.cursor()
    try:
        cursor.execute(sql, bindings or None, async_=True)
    except exc.OperationalError as error:
        return {"error": error.args[0].status.errorMessage}
    status = cursor.poll()
    while status.operationState in (State.INITIALIZED_STATE, State.PENDING_STATE, State.RUNNING_STATE):
        status = cursor.poll()
    if status.errorMessage or status.operationState != State.FINISHED_STATE:
        return {"error": status.errorMessage or f"State {status.operationState}"}
    return {"rows": cursor.fetchall() if cursor.description else []}


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(run(request["sql"], request["bindings"]), default=str), flush=True)
connection.close()
