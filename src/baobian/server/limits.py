"""How much the server takes on, and for how long. Each limit is stated in docs/server.md."""

from dataclasses import dataclass

MEGABYTE = 2**20

# These are part of the OpenAPI description, so they are the same for every server.
BATCH_TEXTS = 10_000
EXPLAINED_TEXTS = 100
TOP_LABELS = 100
TEXT_CHARACTERS = 20_000
LABELS = 10_000

# Labelled rows.
FEWEST_TO_TRAIN_ON, FEWEST_HELD_BACK, FEWEST_TO_AUDIT = 10, 5, 30


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The limits that a server may choose for itself.

    Args:
        json_bytes, upload_bytes: The largest JSON body, and the largest file.
        silence_seconds: How long a client may pause in the middle of a request's body, and
            with `serve`, how long it may take over the headers.
        waiting_batches: How many large requests may wait to be classified.
        uploads: How many uploads are kept at once.
        running_jobs, waiting_jobs: How many jobs on uploads may run at once, and wait.
        job_seconds: How long one of them may run.
        keep_seconds: How long an upload is kept, from the end of its latest job or its last use.
        idle_seconds: How long an analysed upload must lie unused to give way to a new one.

    >>> Limits(keep_seconds=600).upload_bytes // MEGABYTE
    50
    """

    json_bytes: int = 4 * MEGABYTE
    upload_bytes: int = 50 * MEGABYTE
    silence_seconds: float = 30
    waiting_batches: int = 64
    uploads: int = 20
    running_jobs: int = 2
    waiting_jobs: int = 8
    job_seconds: float = 7200
    keep_seconds: float = 3600
    idle_seconds: float = 600
