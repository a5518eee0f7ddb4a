"""What the programs in `tests/enso/language` cannot show: several projects, threads, and the depth of the stack."""

import threading

import pytest

from interp import session
from interp.framework import host
from interp.framework.options import Options


def test_private_members_are_refused_across_projects(write_enso, run_file, tmp_path, tier):
    write_enso(
        """
        type Safe
            private Locked secret

            make = Safe.Locked 42
            reveal self = self.secret
            private peek self = self.secret
        """,
        "Vault/src/Main.enso",
    )
    main = write_enso(
        """
        from local.Vault import Safe

        complaint ~action = Panic.catch Any action (caught-> caught.payload.target_method_name)

        main =
            IO.println Safe.make.reveal
            IO.println [complaint Safe.make.secret, complaint Safe.make.peek, complaint (Safe.Locked 1)]
            IO.println [complaint ([Safe.make].map .peek), complaint (Warning.attach 1 Safe.make).peek]
            Safe.make.peek
        """,
        "Thief/src/Main.enso",
    )
    for name in ("Vault", "Thief"):
        (tmp_path / name / "package.yaml").write_text(f"name: {name}\nprefer-local-libraries: true\n")
    outcome = run_file(main, **tier)
    assert outcome.out.splitlines() == ["42", "[secret, peek, Locked]", "[peek, peek]"]
    assert "'peek' in project 'local.Vault' cannot be accessed from project 'local.Thief'" in outcome.err


def test_an_extension_passes_through_modules_that_are_exported_whole(write_enso, run_file, tmp_path):
    write_enso("seven = 7\nInteger.doubled self = self * 2", "App/src/Inner.enso")
    write_enso("export project.Inner.seven", "App/src/Middle.enso")
    write_enso("export project.Middle", "App/src/Outer.enso")
    main = write_enso("import project.Outer\nmain = Outer.Middle.seven.doubled", "App/src/Main.enso")
    (tmp_path / "App" / "package.yaml").write_text("name: App\n")
    assert run_file(main).out == "14\n"


@pytest.fixture
def shallow_stack(monkeypatch):
    """A limit that a test reaches quickly, but that is deeper than the C stack could go."""
    monkeypatch.setattr(host, "PYTHON_FRAMES", 300_000)


@pytest.mark.parametrize(
    "step", ["1 + down n", "1 + (identity <| down n)", "Panic.catch Text (down n) identity", "call_back down"]
)
def test_endless_recursion_is_a_panic(run_enso, shallow_stack, step):
    outcome = run_enso(
        f"""
        import Standard.Base.Errors.Common.Stack_Overflow

        foreign python call_back function = '''
            return function(1)

        down n = {step}

        main = Panic.catch Stack_Overflow (down 0) (caught-> caught.stack_trace.length > 100)
        """,
        jit=False,
    )
    assert outcome.out == "True\n"


def test_a_tail_loop_over_a_warned_value_takes_no_stack(run_enso, tier):
    outcome = run_enso(
        """
        depth_after n = if n == 0 then Runtime.get_stack_trace.length else @Tail_Call depth_after n-1

        main = [Warning.attach "w" 3, Warning.attach "w" 300].map depth_after . distinct . length
        """,
        **tier,
    )
    assert outcome.out == "1\n"


def test_each_thread_has_its_own_state(write_enso):
    path = write_enso(
        """
        import Standard.Base.Runtime.State

        within value action = State.run Integer value (action 0)

        read = Panic.catch Any (State.get Integer) (_-> "unset")
        """
    )
    from interp.builtins.host.values import to_enso

    running = session.Session(Options(jit=False))
    world = running.world
    module, seen = world.module(running.loader.open(path)), []

    def look_around(_):
        other = threading.Thread(target=lambda: seen.append(world.invoke(module, "read")))
        other.start()
        other.join()
        seen.append(world.invoke(module, "read"))

    world.invoke(module, "within", 5, to_enso(world, look_around))
    assert seen == ["unset", 5]
