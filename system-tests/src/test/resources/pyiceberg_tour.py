"""PyIceberg as another engine. It has a Junction token and no storage key."""

import json
import os

import pyarrow as pa
import requests
from pyiceberg.catalog import load_catalog

API, FACE, TOKEN = (os.environ[name] for name in ("API", "FACE", "TOKEN"))


def connect(token):
    return load_catalog("junction", type="rest", uri=FACE, warehouse="main", token=token)


def rows(*ids):
    return pa.table({"id": pa.array(ids, pa.int64()), "city": [f"São Paulo/{i % 2}+" for i in ids]})


def claim():
    answer = requests.post(
        f"{API}/v1/operations",
        json={"table": "sales.orders"},
        headers={"Authorization": f"Bearer {TOKEN}"},
        timeout=30,
    )
    answer.raise_for_status()
    return answer.json()


catalog = connect(TOKEN)
catalog.create_namespace("sales")
orders = catalog.create_table("sales.orders", rows(0).schema)
with orders.update_spec() as spec:
    spec.add_identity("city")
orders.append(rows(1, 2))

by_token = claim()
orders.append(rows(3))

by_credential = claim()
connect(by_credential["credential"]).load_table("sales.orders").append(rows(4))

with catalog.create_table_transaction("sales.staged", rows(0).schema) as staged:
    staged.append(rows(5))

read = catalog.load_table("sales.orders").scan().to_arrow()
print(json.dumps({"claims": [by_token["id"], by_credential["id"]], "ids": sorted(read["id"].to_pylist())}))
