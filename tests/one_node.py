"""A real SLURM of one node with two dummy GPUs, in namespaces that have no route out."""

import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

from programs import lack

PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "mungekey", "unshare", "nsenter", "ip")
SETTINGS = """
ClusterName=tests
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MinJobAge=3600
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=200000 Gres=gpu:a100:2
PartitionName=cpu Nodes=ALL Default=YES DefMemPerCPU=100
PartitionName=gpu Nodes=ALL DefMemPerCPU=100
PartitionName=urgent Nodes=ALL PriorityTier=9 PreemptMode=OFF DefMemPerCPU=100
"""


def require(*programs):
    """These tests make namespaces, which takes root. CI must not skip them."""
    missing = [program for program in programs if not shutil.which(program)]
    if missing or os.geteuid():
        lack(f"needs {', '.join(missing) or 'root'}; see docs/cluster.md")


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.2)
    return result


class OneNode:
    def __init__(self, folder):
        require(*PROGRAMS)
        self.folder, self.daemons = folder, []

    def up(self):
        folder, host = self.folder, socket.gethostname().partition(".")[0]
        (folder / "slurm.conf").write_text(SETTINGS.format(host=host, folder=folder))
        (folder / "gres.conf").write_text(f"Name=gpu Type=a100 File={folder}/gpu[0-1]\n")
        for number in range(2):
            (folder / f"gpu{number}").symlink_to(os.devnull)
        # The resolver takes a host with no address but 127.0.0.1 for one without IPv4.
        prepare = (
            "ip link set lo up && ip address add 127.0.0.2/8 dev lo && "
            f"mount --bind {folder} /etc/slurm && touch {folder}/ready && exec sleep 7200"
        )
        self.daemons.append(subprocess.Popen(["unshare", "--net", "--mount", "sh", "-c", prepare]))
        wait_for((folder / "ready").exists, 30)

        self.output("mungekey", f"--keyfile={folder}/munge.key")
        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        self.daemon("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        wait_for((folder / "munge.socket").exists, 30)
        self.daemon("slurmctld", "-D")
        self.daemon("slurmd", "-D")
        wait_for(lambda: "idle" in self.output("sinfo", check=False), 60)

    def down(self):
        if len(self.daemons) == 4:
            self.cancel_all()
        for daemon in reversed(self.daemons):
            daemon.terminate()
            daemon.wait()

    def cancel_all(self):
        self.output("scancel", "--user=root", check=False)
        wait_for(lambda: not self.output("squeue", "--noheader", check=False), 60)

    def daemon(self, *command):
        with (self.folder / f"{command[0]}.log").open("w") as log:
            self.daemons.append(subprocess.Popen(self.inside(*command), stdout=log, stderr=log))

    def inside(self, *command):
        return [
            "nsenter",
            f"--target={self.daemons[0].pid}",
            "--net",
            "--mount",
            "--wd=.",
            *command,
        ]

    def output(self, *command, check=True):
        ended = subprocess.run(self.inside(*command), capture_output=True, text=True)
        assert not (check and ended.returncode), ended.stdout + ended.stderr
        return ended.stdout

    def jobs(self):
        """What SLURM knows of the working directory's jobs, oldest first."""
        blocks = self.output("scontrol", "show", "job").split("\n\n")
        own = [block for block in blocks if f"WorkDir={Path.cwd()}\n" in block]
        jobs = [dict(re.findall(r"(?<!\S)([\w/]+)=(\S*)", block)) for block in own]
        return sorted(jobs, key=lambda job: int(job["JobId"]))
