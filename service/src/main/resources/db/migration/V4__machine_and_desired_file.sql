-- The machine that this state belongs to, in one row: a digest of its machine id, and its cards' GUIDs with a space between.
CREATE TABLE machine (
    id         INTEGER PRIMARY KEY CHECK (id = 1),
    machine_id TEXT NOT NULL,
    cards      TEXT NOT NULL
);

-- The desired file, in one row: a digest of its contents, and the revision that was current when they were first seen.
CREATE TABLE desired_file (
    id       INTEGER PRIMARY KEY CHECK (id = 1),
    contents TEXT NOT NULL,
    revision INTEGER NOT NULL
);
