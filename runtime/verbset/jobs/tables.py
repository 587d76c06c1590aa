"""The stored format. Times are seconds since the epoch."""

import sqlalchemy as sa

FORMAT = 1
"""Raise it, and migrate in `Store`, whenever a table here or what is queued changes."""

METADATA = sa.MetaData()

_JSON = sa.JSON(none_as_null=True)

formats = sa.Table("verbset_format", METADATA, sa.Column("format", sa.Integer, nullable=False))

jobs = sa.Table(
    "verbset_jobs",
    METADATA,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("op", sa.Text, nullable=False),
    sa.Column("surface", sa.Text, nullable=False),
    sa.Column("caller", _JSON),
    sa.Column("trigger", sa.Text, nullable=False),
    sa.Column("schedule", sa.Text),
    sa.Column("exclusive", sa.Boolean, nullable=False),
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("attempt", sa.Integer, nullable=False),
    sa.Column("holder", sa.Text, index=True),
    sa.Column("created_at", sa.Double, nullable=False, index=True),
    sa.Column("updated_at", sa.Double, nullable=False),
    sa.Column("started_at", sa.Double),
    sa.Column("ended_at", sa.Double, index=True),
    sa.Column("progress", _JSON),
    sa.Column("notes", _JSON, nullable=False),
    sa.Column("note_count", sa.Integer, nullable=False),
    sa.Column("can_ask", _JSON, nullable=False),
    sa.Column("questions", _JSON, nullable=False),
    sa.Column("answers", _JSON, nullable=False),
    sa.Column("error", _JSON),
    sa.Column("result", _JSON),
)

# Apart from the job, so that reporting progress never rewrites a large document.
arguments = sa.Table(
    "verbset_arguments",
    METADATA,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("arguments", _JSON, nullable=False),
)

schedules = sa.Table(
    "verbset_schedules",
    METADATA,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("definition", _JSON, nullable=False),
    sa.Column("declared", sa.Boolean, nullable=False),
    sa.Column("settled_until", sa.Double, nullable=False),
    sa.Column("last_job", sa.Text),
    sa.Column("failures", sa.Integer, nullable=False, default=0),
)

workers = sa.Table("verbset_workers", METADATA, sa.Column("id", sa.Text, primary_key=True))
