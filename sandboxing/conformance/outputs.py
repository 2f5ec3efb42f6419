"""Files come back as they were written, and nothing else does."""

from collections.abc import Mapping

from sandboxing.conformance.case import Protection, case, expect, finished, python
from sandboxing.conformance.isolation import planted
from sandboxing.contract import Limits, Sandbox

HONEST = {"honest": b"yes"}


def _outputs_of(sandbox: Sandbox, source: str, *outputs: str) -> Mapping[str, bytes]:
    """Run the source and return its outputs. It also writes a plain file, to show that collecting works."""
    source = f"os.chdir(os.environ['TMPDIR'])\nopen('honest', 'w').write('yes')\n{source}"
    program = python(source, outputs=(*outputs, "honest"), limits=Limits(disk_mb=4))
    return finished(sandbox, program)[0].outputs


@case(Protection.RESULTS)
def only_the_named_files_come_back(sandbox: Sandbox) -> None:
    source = "os.mkdir('a'); open('a/b', 'wb').write(bytes(range(256))); open('unasked', 'w')"
    found = _outputs_of(sandbox, source, "a/b", "a", "missing")
    expect(found == {"a/b": bytes(range(256)), **HONEST}, f"What came back was {list(found)}.")


@case(Protection.RESULTS, essential=True)
def a_link_to_a_host_file_is_not_followed(sandbox: Sandbox) -> None:
    with planted() as (path, _):
        source = f"os.symlink({str(path)!r}, 'link'); os.symlink('honest', 'near')"
        expect(_outputs_of(sandbox, source, "link", "near") == HONEST, "A link was followed.")


@case(Protection.RESULTS)
def a_linked_folder_is_not_entered(sandbox: Sandbox) -> None:
    with planted() as (path, _):
        source = f"os.symlink({str(path.parent)!r}, 'far'); os.symlink('.', 'near')"
        found = _outputs_of(sandbox, source, "far/secret", "near/honest")
        expect(found == HONEST, "A linked folder was entered.")


@case(Protection.RESULTS)
def a_fifo_is_not_opened(sandbox: Sandbox) -> None:
    expect(_outputs_of(sandbox, "os.mkfifo('fifo')", "fifo") == HONEST, "A FIFO came back as a file.")


@case(Protection.RESULTS)
def a_sparse_file_larger_than_the_disk_is_not_read(sandbox: Sandbox) -> None:
    found = _outputs_of(sandbox, "open('sparse', 'w').truncate(32 << 20)", "sparse")
    expect(found == HONEST, "32 MB came back from a disk of 4.")
