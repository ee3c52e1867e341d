"""PyHive, and its SQLAlchemy dialect as Superset uses it. Prints a line for each thing that it sees."""

import os

import sqlalchemy
from pyhive import exc, hive

PORT, TOKEN = int(os.environ["PORT"]), os.environ["TOKEN"]


def connect(token=TOKEN, **options):
    return hive.connect("127.0.0.1", PORT, username="owner", password=token, auth="CUSTOM", **options)


def show(name, look):
    try:
        print(f"{name}: {look()}")
    except exc.OperationalError as error:
        print(f"{name}: SQLSTATE {error.args[0].status.sqlState}")
    except Exception as error:
        print(f"{name}: {type(error).__name__} {error}")


def fetch(cursor, sql):
    cursor.execute(sql)
    return cursor.fetchall()


with connect(database="sales") as connection, connection.cursor(arraysize=700) as cursor:
    cursor.execute("INSERT INTO orders VALUES (%s, %s, 10.5, '2026-01-31 10:00:00.25'::timestamp)", (1, "O'Hara\\ é"))
    show("log", lambda: " ".join(cursor.fetch_logs()))
    show("row", lambda: fetch(cursor, "SELECT *, NULL, X'00FF', array(true) FROM orders"))
    show("pages", lambda: fetch(cursor, "SELECT id FROM range(0, 2100, 1, 1)") == [(i,) for i in range(2100)])
    show("error", lambda: fetch(cursor, "SELECT 1 DIV 0"))

with connect(configuration={"hive.server2.proxy.user": "ana"}) as connection:
    show("proxy", lambda: fetch(connection.cursor(), "SELECT current_user()"))
show("bad token", lambda: connect("not-a-token"))

engine = sqlalchemy.create_engine(f"hive://owner:{TOKEN}@127.0.0.1:{PORT}/sales?auth=CUSTOM")
with engine.connect() as connection:
    inspector = sqlalchemy.inspect(connection)
    show("schemas", lambda: [name for name in inspector.get_schema_names() if name != "information_schema"])
    show("tables", lambda: sorted(inspector.get_table_names("sales")))
    show("views", lambda: [row[0] for row in connection.exec_driver_sql("SHOW VIEWS IN `sales`")])
    show("exists", lambda: [inspector.has_table(name, "sales") for name in ("orders", "missing")])
    for name in ("orders", "by_name", "recent"):
        show(name, lambda: [f"{c['name']} {type(c['type']).__name__}" for c in inspector.get_columns(name, "sales")])

    def select():
        orders = sqlalchemy.Table("orders", sqlalchemy.MetaData(), schema="sales", autoload_with=connection)
        return connection.execute(sqlalchemy.select(orders.c.id, orders.c.total).where(orders.c.id == 1).limit(5)).all()

    show("select", select)
engine.dispose()
