"""Everything that is stored, in one sealed zip that either database can read.

Tables are in the text format of PostgreSQL's COPY, laid out as the backup's own migrations say.
"""


class BackupFailed(Exception):
    """Its message is for the operator, and quotes no stored value."""
