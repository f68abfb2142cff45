-- A row that is not committed is the intent of an apply in flight. There is at most one, and it is the newest.
CREATE TABLE revision (
    number    INTEGER PRIMARY KEY,
    committed INTEGER NOT NULL,
    document  TEXT NOT NULL,
    proof     TEXT NOT NULL
);

CREATE TABLE run (
    id       INTEGER PRIMARY KEY,
    ended    INTEGER NOT NULL,
    document TEXT NOT NULL
);
