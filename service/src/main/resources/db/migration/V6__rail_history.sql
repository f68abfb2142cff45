-- The best that each rail's links have been, and when its port last went down.
CREATE TABLE rail_history (
    device TEXT NOT NULL,
    port INTEGER NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (device, port)
);
