"""Reading and writing files, with failures that name them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pliant_post.errors import BadInput, Failure


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Blames the file for whatever keeps it from being read as text."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"{path}: cannot read it: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: it is not UTF-8 text") from error


def check_output(path: Path, formats: Sequence[str]) -> str:
    """The format that the name asks for. Call it before the work, to refuse early."""
    extension = path.suffix[1:].lower()
    if path.is_dir():
        raise BadInput(f"{path} is a folder: give -o the name of a file")
    if extension not in formats:
        raise BadInput(f"{path}: the name must end in one of .{', .'.join(formats)}")
    if not path.parent.is_dir():
        raise BadInput(f"{path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise BadInput(f"{path}: cannot write in its folder; choose another with -o")
    return extension


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write to, which takes the file's name only if the block ends well."""
    target = path.resolve()
    try:
        with TemporaryDirectory(prefix=".pliant-post-", dir=target.parent) as folder:
            draft = Path(folder, "draft" + path.suffix)
            yield draft
            draft.replace(target)
    except OSError as error:
        raise Failure(f"{path}: cannot write it: {error.strerror or error}") from error
