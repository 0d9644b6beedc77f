"""Dagster's SQLite event log, with the same files, for a process that makes one run and ends.

The stock class builds an engine, compiles its SQL and syncs the disk anew for each event. That is most of the
cost of a build with nothing to do.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log.sqlite.sqlite_event_log import SqliteEventLogStorage
from dagster._serdes import ConfigurableClassData

_BUSY_SECONDS = 30


class ConnectedEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: ConfigurableClassData | None = None) -> None:
        self._connections: dict[str, sqlalchemy.Connection] = {}
        self._schema: set[str] = set()
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(
        cls, inst_data: ConfigurableClassData | None, config_value: Any
    ) -> "ConnectedEventLog":
        return cls(config_value["base_dir"], inst_data)

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        with self._db_lock:
            if shard not in self._connections:
                self._connections[shard] = self._open(shard)
            with self._connections[shard].begin():
                yield self._connections[shard]
            os.utime(self.path_for_shard(shard))  # the UI watches this file, not its write-ahead log

    def _open(self, shard: str) -> sqlalchemy.Connection:
        options = {"timeout": _BUSY_SECONDS, "check_same_thread": False}
        engine = sqlalchemy.create_engine(self.conn_string_for_shard(shard), connect_args=options)
        self._initdb(engine)
        connection = engine.connect()
        connection.exec_driver_sql("PRAGMA synchronous = NORMAL")
        connection.commit()
        return connection

    def has_table(self, table_name: str) -> bool:
        return self._has(super().has_table, table_name)

    def has_secondary_index(self, name: str) -> bool:
        return self._has(super().has_secondary_index, name)

    def _has_asset_key_col_on_connection(self, conn: sqlalchemy.Connection, column_name: str) -> bool:
        has_column = super()._has_asset_key_col_on_connection
        return self._has(lambda name: has_column(conn, name), column_name)

    def _has(self, look: Callable[[str], bool], name: str) -> bool:
        if name not in self._schema and look(name):
            self._schema.add(name)
        return name in self._schema

    def dispose(self) -> None:
        while self._connections:
            _, connection = self._connections.popitem()
            connection.close()
            connection.engine.dispose()
        super().dispose()
