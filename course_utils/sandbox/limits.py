"""How much one submission may use."""

from dataclasses import dataclass

MEGABYTE = 1_000_000
# SIGKILL and SIGTERM, with which a machine ends a process. Windows has no name for the first.
KILLING_SIGNALS = (9, 15)


@dataclass(frozen=True)
class Limits:
    """Set as `c.Limits.<name>` in nbgrader_config.py, which describes each."""

    call_seconds: float = 10
    cell_seconds: float = 30
    notebook_seconds: float = 300
    memory_mb: int = 2000
    output_mb: int = 2
    files_mb: int = 100
    processes: int = 32
    upload_mb: int = 100
