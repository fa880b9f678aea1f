"""Whether a folder's file system keeps the locks on which controllers and jobs rely."""

from pathlib import Path

import psutil

LOCAL_LOCKS = ("localflock", "noflock", "nolock", "local_lock=all", "local_lock=flock")
REMEDY = (
    "Two jobs could then write into one folder. Put results/ on another file system, or ask for "
    "this one to be mounted with flock."
)


def lock_fault(folder: Path) -> str | None:
    """Say what is wrong, if the folder's mount options keep locks from holding between nodes."""
    mounts = psutil.disk_partitions(all=True)
    above = [mount for mount in mounts if folder.resolve().is_relative_to(mount.mountpoint)]
    nearest = max(reversed(above), key=lambda mount: len(mount.mountpoint), default=None)
    for option in nearest.opts.split(",") if nearest else ():
        if option in LOCAL_LOCKS:
            return (
                f"{folder} is mounted with {option}, so locks do not hold between nodes. {REMEDY}"
            )
    return None
