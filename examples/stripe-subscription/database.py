"""The handler's SQLite database. As a program, it empties the database or prints it."""

import json
import sqlite3
import sys
from pathlib import Path

FILE = Path(__file__).with_name("subscriptions.db")
SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS handled_events (id TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS customers (
        id TEXT PRIMARY KEY,
        credit INTEGER NOT NULL DEFAULT 0,
        status TEXT,
        status_as_of INTEGER NOT NULL DEFAULT 0
    );
"""


def connect():
    db = sqlite3.connect(FILE, isolation_level=None)
    db.executescript(SCHEMA)
    return db


def reset():
    connect().executescript("DELETE FROM handled_events; DELETE FROM customers;")


def state():
    rows = connect().execute("SELECT id, credit, status FROM customers")
    print(json.dumps({id: {"credit": credit, "status": status} for id, credit, status in rows}))


if __name__ == "__main__":
    {"reset": reset, "state": state}[sys.argv[1]]()
