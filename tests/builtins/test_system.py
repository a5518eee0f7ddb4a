"""What a program exchanges with its process: standard streams, the exit code and resource limits."""

import io
import os
import resource
import subprocess
import sys

import pytest

from interp.builtins.files import lines


def test_lines_are_read_whatever_ends_them(write_enso, command):
    program = write_enso("main = IO.println (0.up_to 5 . map _->IO.readln).pretty")
    assert command("run", program, stdin="\ufeffé\r\n\nlast").out == "['é', '', 'last', Nothing, Nothing]\n"


def test_invalid_bytes_from_a_stream_carry_a_warning(run_enso, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"caf\xe9\nok\n")))
    outcome = run_enso("""
        main =
            IO.println [IO.readln.has_warnings, IO.readln.has_warnings].to_text.remove_warnings
            IO.println (Process.new_builder "printf" ["\\351"]).create.has_warnings.remove_warnings
    """)
    assert outcome.lines == ["[True, False]", "True"]


def test_exit_passes_through_handlers_and_keeps_the_output(write_enso, command):
    program = write_enso("""
        main =
            IO.print "partial"
            IO.print_err [1]
            Panic.catch Any (System.exit 7) _-> IO.println "caught"
    """)
    assert command("run", program) == (7, "partial", "[1]\n")


def test_text_that_the_terminal_cannot_show_is_replaced(write_enso, command):
    program = write_enso('main = IO.println "aé"')
    assert command("run", program, env={"PYTHONIOENCODING": "ascii"}).out in ("a?\n", "aé\n")


@pytest.mark.parametrize("behavior", ["Overwrite", "Backup", "Append"])
def test_a_write_that_runs_out_of_room_leaves_the_folder_as_it_was(behavior, write_enso, command, tmp_path):
    limit = 50_000_000
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "kept.txt").write_text("old")
    program = write_enso(f"""
        main = ["data/kept.txt", "data/new.txt"].each path->
            IO.println (("x" * {limit + 1}).write path on_existing_file=..{behavior}).catch.message
    """)
    outcome = command("run", program, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert outcome.out == "File too large\n" * 2
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"kept.txt": "old"}


def test_temporary_files_go_when_the_program_ends(write_enso, command, tmp_path):
    folder = tmp_path / "temporary"
    folder.mkdir()
    program = write_enso("""
        import Standard.Base.Runtime.Context
        import Standard.Base.System.File.Advanced.Temporary_File.Temporary_File

        main =
            Context.Output.with_disabled ("a".write "rehearsed.txt")
            Temporary_File.new.with_file file->
                IO.println file.parent.list.length
                System.exit 0
    """)
    assert command("run", program, env={"TMPDIR": str(folder)}).out == "2\n"
    assert not list(folder.iterdir())


def test_messages_go_to_the_logger_of_the_type(run_enso, caplog):
    assert run_enso('main = IO.println (7.log_message "100%" ..Warning)').out == "7\n"
    assert caplog.record_tuples == [("Standard.Base.Data.Numbers.Integer", 30, "100%")]


def test_the_time_of_creation_is_not_that_of_the_last_change(run_enso, tmp_path):
    path = tmp_path / "made.txt"
    path.touch()
    if subprocess.run(["stat", "-c", "%W", path], capture_output=True).stdout.strip() in (b"", b"0", b"-"):
        pytest.skip("The file system keeps no time of birth.")
    os.utime(path, (10**9, 10**9))
    outcome = run_enso(f'main = IO.println (File.new "{path}" |> f-> f.creation_time > f.last_modified_time)')
    assert outcome.out == "True\n"


@pytest.mark.parametrize("codec", ["UTF-8", "UTF-16LE"])
@pytest.mark.parametrize("block", [4, 8, 10])
def test_a_block_of_lines_never_ends_inside_a_line_break(codec, block, tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "_BLOCK", block)
    written = ["abc\r\n", "\u0a0d\u0100\r\n", "\r", "a\n", "longer than a block\r\n"] * 3 + ["end"]
    (tmp_path / "lines.txt").write_bytes("".join(written).encode(codec))
    file = lines.Lines(str(tmp_path / "lines.txt"), codec, 0)
    for number in [*range(len(written)), 3, 0]:
        first, held = file.block_of(number)
        assert held[number - first] == written[number].rstrip("\r\n") and len(held) <= block
    assert file.block_of(99) == (len(written), [])
    assert file.positions() == [len("".join(written[:number]).encode(codec)) for number in range(len(written))]
