"""A real one-node Slurm of the test's own, on loopback."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from support.programs import run
from support.yade import PATIENCE

_CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={place}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={place}/state
SlurmdSpoolDir={place}/spool
SlurmctldPidFile={place}/slurmctld.pid
SlurmdPidFile={place}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
MessageTimeout=2
ReturnToService=2
MaxArraySize=3
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes={host} Default=YES State=UP
"""


def eventually(condition):
    """Slurm's daemons announce nothing, so they are asked."""
    deadline = time.monotonic() + 2 * PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "Slurm did not get there"
        time.sleep(0.1)


def _program(name):
    path = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    assert path, f"{name} is not installed"
    return path


class Slurm:
    """Its arrays hold three tasks at most. Pass `variables` to its clients."""

    def __enter__(self):
        # Short, for the sake of the sockets in it.
        self.place = Path(tempfile.mkdtemp(prefix="slurm"))
        self.place.chmod(0o755)
        self.variables = {"SLURM_CONF": str(self.place / "slurm.conf")}
        self._daemons = {}
        with socket.socket() as one, socket.socket() as two:
            one.bind(("127.0.0.1", 0))
            two.bind(("127.0.0.1", 0))
            ports = [probe.getsockname()[1] for probe in (one, two)]
        host = socket.gethostname().split(".")[0]
        (self.place / "slurm.conf").write_text(
            _CONFIG.format(
                host=host, ports=ports, user=getpass.getuser(), place=self.place
            )
        )
        (self.place / "munge.key-file").write_bytes(os.urandom(128))
        (self.place / "munge.key-file").chmod(0o600)
        files = ("socket", "key-file", "pid-file", "seed-file")
        try:
            self.start(
                "munged", "-Ff", *(f"--{n}={self.place}/munge.{n}" for n in files)
            )
            eventually((self.place / "munge.socket").exists)
            self.start("slurmctld", "-D")
            self.start("slurmd", "-D", "-N", host)
            eventually(lambda: self.ask("sinfo", "-ho", "%T") == "idle\n")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if "slurmd" in self._daemons:
            self.ask("scancel", "--partition=main")
        for name in reversed(list(self._daemons)):
            self.stop(name)
        shutil.rmtree(self.place)

    def ask(self, *command):
        return run(*command, env={**os.environ, **self.variables}).stdout

    def start(self, name, *options):
        with open(self.place / f"{name}.log", "ab") as log:
            self._daemons[name] = subprocess.Popen(
                [_program(name), *options],
                env={**os.environ, **self.variables},
                cwd=self.place,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def stop(self, name):
        daemon = self._daemons.pop(name)
        daemon.terminate()
        daemon.wait(PATIENCE)
