-- What Belfry did and what it saw, in one order. A row names a revision, or else holds an observation.
CREATE TABLE timeline (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    revision    INTEGER UNIQUE,
    observation TEXT
);

-- How each file, card and library was when it was last seen, so that a change while the service was down is noticed too.
CREATE TABLE last_seen (
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    value   TEXT NOT NULL,
    PRIMARY KEY (kind, subject)
);
