"""Refusing a job that cannot fit, before it starts."""

from hwml.errors import InputError

ALWAYS_FITS = 2**28


def machine_memory() -> int:
    """Bytes of physical memory."""
    import psutil

    return int(psutil.virtual_memory().total)


def in_units(size: float) -> str:
    """A number of bytes as people say it."""
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} PB"


def require_memory(size: float, job: str, fix: str) -> None:
    """Refuse `job` if its `size` in bytes is more than the machine has."""
    if size > ALWAYS_FITS and size > (memory := machine_memory()):
        raise InputError(
            f"{job} needs about {in_units(size)} of memory, and this machine has "
            f"{in_units(memory)}. {fix}"
        )


def require_disk(size: int, job: str) -> None:
    """Refuse `job` if the temporary folder has no room for `size` more bytes."""
    import shutil
    import tempfile

    folder = tempfile.gettempdir()
    if (free := shutil.disk_usage(folder).free) < size:
        raise InputError(
            f"{job} needs {in_units(size)} more in {folder}, which has {in_units(free)} free. "
            "Set TMPDIR to a folder on a larger disk."
        )
