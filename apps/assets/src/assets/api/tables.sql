PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;

CREATE TABLE IF NOT EXISTS grants (
    user TEXT, organization TEXT NOT NULL, space TEXT, role TEXT NOT NULL,
    PRIMARY KEY (user, space));

-- Assets

CREATE TABLE IF NOT EXISTS drafts (
    id TEXT UNIQUE NOT NULL, organization TEXT NOT NULL, asset TEXT NOT NULL, kind TEXT NOT NULL,
    state TEXT NOT NULL, author TEXT, reviewer TEXT, content TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS drafts_by_asset ON drafts (organization, asset);

CREATE TABLE IF NOT EXISTS archives (draft TEXT UNIQUE NOT NULL REFERENCES drafts (id), bytes BLOB);

CREATE TABLE IF NOT EXISTS releases (
    position INTEGER PRIMARY KEY, organization TEXT NOT NULL, space TEXT NOT NULL,
    asset TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, released_at TEXT NOT NULL,
    draft TEXT NOT NULL REFERENCES drafts (id), content TEXT NOT NULL,
    UNIQUE (organization, asset, id));
CREATE VIRTUAL TABLE IF NOT EXISTS release_words USING fts5 (words, tokenize = porter);

CREATE TRIGGER IF NOT EXISTS releases_never_change BEFORE UPDATE ON releases
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;
CREATE TRIGGER IF NOT EXISTS releases_stay BEFORE DELETE ON releases
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;
CREATE TRIGGER IF NOT EXISTS archives_never_change BEFORE UPDATE ON archives
    BEGIN SELECT RAISE(ABORT, 'an archive never changes'); END;

CREATE TABLE IF NOT EXISTS withdrawals (release INTEGER PRIMARY KEY REFERENCES releases);
CREATE VIEW IF NOT EXISTS standing AS
    SELECT * FROM releases WHERE position NOT IN (SELECT release FROM withdrawals);

CREATE TABLE IF NOT EXISTS progress (
    user TEXT, pack INTEGER REFERENCES releases, part TEXT, PRIMARY KEY (user, pack, part));
CREATE TABLE IF NOT EXISTS feedback (
    release INTEGER REFERENCES releases, user TEXT, helpful INTEGER NOT NULL, comment TEXT NOT NULL,
    PRIMARY KEY (release, user));

-- Knowledge. A piece is a passage, an entity, or a relation between two entities.

CREATE TABLE IF NOT EXISTS sources (
    organization TEXT, id TEXT, space TEXT NOT NULL, title TEXT NOT NULL,
    PRIMARY KEY (organization, id));

CREATE TABLE IF NOT EXISTS pieces (
    position INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, organization TEXT NOT NULL,
    kind TEXT NOT NULL, title TEXT NOT NULL, text TEXT NOT NULL,
    subject TEXT REFERENCES pieces (id) ON DELETE CASCADE,
    object TEXT REFERENCES pieces (id) ON DELETE CASCADE);
CREATE INDEX IF NOT EXISTS pieces_by_subject ON pieces (subject);
CREATE INDEX IF NOT EXISTS pieces_by_object ON pieces (object);

CREATE VIRTUAL TABLE IF NOT EXISTS passage_words USING fts5 (words, tokenize = porter);
CREATE TRIGGER IF NOT EXISTS passages_go AFTER DELETE ON pieces BEGIN
    DELETE FROM passage_words WHERE rowid = old.position;
END;

CREATE TABLE IF NOT EXISTS backing (
    piece TEXT REFERENCES pieces (id) ON DELETE CASCADE, organization TEXT NOT NULL, source TEXT,
    PRIMARY KEY (piece, source), FOREIGN KEY (organization, source) REFERENCES sources);
CREATE INDEX IF NOT EXISTS backing_by_source ON backing (organization, source);

-- Transcripts. A turn has the ids and digests of its evidence, and never the evidence.

CREATE TABLE IF NOT EXISTS transcripts (
    id TEXT PRIMARY KEY, organization TEXT NOT NULL, user TEXT NOT NULL, title TEXT NOT NULL,
    updated_at TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS transcripts_by_user ON transcripts (user, updated_at);

CREATE TABLE IF NOT EXISTS turns (
    position INTEGER PRIMARY KEY, transcript TEXT NOT NULL REFERENCES transcripts ON DELETE CASCADE,
    question TEXT NOT NULL, answer TEXT, citations TEXT NOT NULL, basis TEXT NOT NULL,
    truncated INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS turns_by_transcript ON turns (transcript);

PRAGMA user_version = 1;
COMMIT;
