-- Times are RFC 3339 in UTC, so they sort as text. Lists are JSON.

CREATE TABLE memories (
    no INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    expires_at TEXT,
    ttl_days INTEGER,
    confidence REAL,
    category TEXT NOT NULL,
    journey_id TEXT NOT NULL,
    source TEXT NOT NULL,
    tags TEXT NOT NULL,
    related_files TEXT NOT NULL,
    title TEXT NOT NULL,
    what TEXT NOT NULL,
    why TEXT NOT NULL,
    impact TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX memories_by_project ON memories (project, created_at);
CREATE INDEX memories_by_journey ON memories (journey_id) WHERE journey_id != '';

-- `project` is that of the code, which the memory's need not be.
CREATE TABLE anchors (
    no INTEGER PRIMARY KEY AUTOINCREMENT,
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    project TEXT NOT NULL,
    resource TEXT NOT NULL,
    saved TEXT NOT NULL,
    sightings TEXT NOT NULL
);
CREATE INDEX anchors_by_memory ON anchors (memory);
CREATE INDEX anchors_by_project ON anchors (project, resource);

CREATE TABLE journeys (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    status TEXT NOT NULL,
    linear_issue_id TEXT NOT NULL,
    title TEXT NOT NULL,
    summary TEXT NOT NULL,
    updates TEXT NOT NULL
);

-- `is_unlinked` marks a commit that is still to be linked to declarations.
CREATE TABLE artifacts (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    artifact_type TEXT NOT NULL,
    external_id TEXT NOT NULL,
    created_at TEXT NOT NULL,
    is_unlinked INTEGER NOT NULL,
    title TEXT NOT NULL,
    url TEXT NOT NULL,
    raw_data TEXT NOT NULL,
    UNIQUE (project, artifact_type, external_id)
);
CREATE INDEX artifacts_unlinked ON artifacts (project) WHERE is_unlinked;

CREATE TABLE links (
    source_id TEXT NOT NULL,
    source_type TEXT NOT NULL,
    target_id TEXT NOT NULL,
    target_type TEXT NOT NULL,
    relation TEXT NOT NULL,
    project TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (source_id, source_type, target_id, target_type, relation)
) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target_id, target_type);

CREATE TABLE insights (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    insight_type TEXT NOT NULL,
    severity TEXT NOT NULL,
    acknowledged INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL
);

-- Where an ingestion that did not finish goes on.
CREATE TABLE cursors (
    project TEXT NOT NULL,
    source TEXT NOT NULL,
    page TEXT NOT NULL,
    PRIMARY KEY (project, source)
);

-- The rest is derived from the memories, and `reindex` builds it again.

-- Stems, by the memory's `no`.
CREATE VIRTUAL TABLE words USING fts5 (head, body, project, tokenize = 'ascii', detail = 'column', columnsize = 0);

CREATE TABLE vectors (
    no INTEGER PRIMARY KEY AUTOINCREMENT,
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    model TEXT NOT NULL,
    cells BLOB NOT NULL,
    UNIQUE (memory, model)
);

-- It changes when a copy of the vectors in some process's memory needs more than the new rows.
CREATE TABLE vector_epoch (epoch INTEGER NOT NULL);
INSERT INTO vector_epoch VALUES (random() / 2);
CREATE TRIGGER vector_deleted AFTER DELETE ON vectors
BEGIN
    UPDATE vector_epoch SET epoch = epoch + 1;
END;
CREATE TRIGGER memory_moved AFTER UPDATE OF project ON memories WHEN old.project != new.project
BEGIN
    UPDATE vector_epoch SET epoch = epoch + 1;
END;
