"""Windows and macOS, as far as Linux can stand in for them: by lacking what Python's manual says that they lack."""

import json
import subprocess
import sys

import pytest

LIKE_WINDOWS = """
import mmap, os, signal, _signal, sys, time

for module, names in {
    os: "O_NONBLOCK O_CLOEXEC O_NOFOLLOW O_DIRECTORY chown fchmod fchown fdatasync fork forkpty getegid geteuid getgid "
    "getloadavg getpgid getuid killpg mkfifo nice pread pwrite register_at_fork sched_getaffinity setsid statvfs "
    "sysconf uname wait wait3 wait4",
    signal: "SIGALRM SIGCHLD SIGHUP SIGKILL SIGPIPE SIGPROF SIGQUIT SIGUSR1 SIGVTALRM SIGWINCH ITIMER_PROF ITIMER_REAL "
    "alarm pthread_kill pthread_sigmask setitimer siginterrupt",
    _signal: "SIG_SETMASK pthread_sigmask setitimer",
    mmap: "MADV_DONTNEED MAP_ANONYMOUS MAP_NORESERVE MAP_PRIVATE MAP_SHARED PROT_EXEC PROT_READ PROT_WRITE",
    time: "clock_gettime clock_gettime_ns tzset",
}.items():
    for name in names.split():
        vars(module).pop(name, None)
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"]))

real_utime = os.utime
os.utime = lambda path, *rest, **named: real_utime(os.fspath(path), *rest, **named)  # it takes no descriptor
"""

LIKE_MACOS = """
import errno, llvmlite.binding, mmap, os, psutil, sys, sysconfig

sysconfig.get_config_vars()
sys.platform = "darwin"
vars(mmap).pop("MAP_NORESERVE", None)
del os.sched_getaffinity

class Darwin(mmap.mmap):
    def __new__(cls, file, size, flags=mmap.MAP_SHARED, *rest, **named):
        if flags & ~(mmap.MAP_SHARED | mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS):
            raise OSError(errno.EINVAL, "Invalid argument")
        return super().__new__(cls, file, size, flags, *rest, **named)

mmap.mmap = Darwin
"""

COMMAND = "from interp.tools.cli import main; sys.exit(main())"
PROGRAM = """
main folder =
    file = File.new folder / "out.txt"
    _ = "old".write file
    _ = "é".write file
    IO.println [file.read_text, Date.today.year > 2000, 0.up_to 20000 . fold 0 (+)]
"""
PRINTED = "[é, True, 199990000]\n"


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.setenv("INTERP_CACHE_DIR", str(tmp_path / "cache"))

    def command(system, *words, input=""):
        words = [sys.executable, "-c", system + COMMAND, *words]
        done = subprocess.run(words, capture_output=True, text=True, input=input, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done

    return command


def test_windows_interprets_with_its_cache(command, write_enso, tmp_path):
    path, stats = write_enso(PROGRAM), tmp_path / "stats.json"
    written = []
    for _ in range(3):  # a source that has only just been written is checked once more
        done = command(LIKE_WINDOWS, "--jit-threshold", "50", "--stats", stats, path, tmp_path)
        [message] = done.stderr.splitlines()
        assert done.stdout == PRINTED and "nothing will be compiled" in message
        written.append(json.loads(stats.read_text())["cache_files_written"])
    assert written[0] > 0 and written[-1] == 0


@pytest.mark.parametrize("words", ["-e 1+1", "repl", "check Main.enso", "doc Vector.map", "cache info", "new App"])
def test_the_commands_on_windows(command, write_enso, words):
    write_enso(PROGRAM)
    done = command(LIKE_WINDOWS, *words.split(), input="1 + 1\n")
    assert "Traceback" not in done.stderr and (done.stdout or words.startswith("check"))


def test_macos_compiles(command, write_enso, tmp_path):
    done = command(LIKE_MACOS, "--jit-threshold", "50", "--stats", "stats.json", write_enso(PROGRAM), tmp_path)
    assert (done.stdout, done.stderr) == (PRINTED, "")
    assert json.loads((tmp_path / "stats.json").read_text())["compilations"] > 0
