"""What the embeddings' own WASI lets a component do. host/tests/binary/sandbox asks the same of ours."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from builds import Build, build_probe
from hosts import REPOSITORY, Embedding

Order = Callable[[str], str]
ESCAPES = (REPOSITORY / "tests/embed/probe/escapes.txt").read_text().splitlines()


@pytest.fixture(scope="module")
def probe(tmp_path_factory: pytest.TempPathFactory) -> Build:
    return Build.of(build_probe(), tmp_path_factory.mktemp("probe") / "node")


@pytest.fixture
def order(runtime: str, probe: Build, project: Path, env: dict[str, str]) -> Iterator[Order]:
    embedding = Embedding([*probe.command(runtime), project], env)
    yield lambda text: embedding({"session": "s", "message": text}).context or ""
    embedding.close()


@pytest.mark.parametrize("runtime", ["python", "node", "opencode"])
def test_no_path_leads_outside_the_state_folder(order: Order, project: Path) -> None:
    outside, state = project / "outside", project / ".intent-review"
    (outside / "empty").mkdir(parents=True)
    (outside / "secret").write_text("secret")
    assert [order(each) for each in ("mkdir inner", "write own", "read own")] == ["done ", "done ", "done written"]
    (state / "to-file").symlink_to("../outside/secret")
    (state / "to-nothing").symlink_to("../outside/new")
    (state / "to-folder").symlink_to("../outside")
    (state / "to-absolute").symlink_to(outside)
    (state / "inner/up").symlink_to("../..")
    # An order is split at spaces, and the project's name has one.
    alias = project.parent / "alias"
    alias.symlink_to(outside)

    outcomes = {escape: order(escape.format(outside=alias)) for escape in ESCAPES}

    assert outcomes == dict.fromkeys(ESCAPES, "refused not-permitted")
    assert sorted(path.name for path in outside.iterdir()) == ["empty", "secret"]
    assert (outside / "secret").read_text() == "secret"


@pytest.mark.parametrize("runtime", ["python", "node", "opencode"])
def test_a_link_never_replaces_a_file(order: Order) -> None:
    outcomes = [order(each) for each in ("write a", "link a b", "link a b")]
    assert outcomes == ["done ", "done ", "refused exist"]


@pytest.mark.parametrize("runtime", ["python"])
def test_the_python_example_bounds_memory_and_time(order: Order) -> None:
    mebibytes = int(order("allocate").removeprefix("done "))
    assert mebibytes <= 512
    with pytest.raises(ChildProcessError, match="all fuel consumed"):
        order("spin")
