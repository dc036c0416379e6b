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


def check_folder(folder: Path, output: Path) -> None:
    """That the output can be written there."""
    if not folder.is_dir():
        raise BadInput(f"{output}: there is no folder {folder}")
    if not os.access(folder, os.W_OK):
        raise BadInput(f"{output}: cannot write in its folder; choose another with -o")


def check_output(path: Path, formats: Sequence[str]) -> str:
    """The format that the name asks for. Call it before the work, to refuse early."""
    extension = path.suffix[1:].lower()
    if path.is_dir():
        raise BadInput(f"{path} is a folder: give -o the name of a file")
    if extension not in formats:
        raise BadInput(f"{path}: the name must end in one of .{', .'.join(formats)}")
    check_folder(path.parent, path)
    return extension


@contextmanager
def drafting(home: Path, output: Path) -> Iterator[Path]:
    """A hidden folder in `home`, so that a file leaves it by a change of name."""
    try:
        with TemporaryDirectory(prefix=".pliant-post-", dir=home) as folder:
            yield Path(folder)
    except OSError as error:
        raise Failure(f"{output}: cannot write it: {error.strerror or error}") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write to, which takes the file's name only if the block ends well."""
    target = path.resolve()
    with drafting(target.parent, path) as folder:
        draft = folder / f"draft{path.suffix}"
        yield draft
        draft.replace(target)


@contextmanager
def filling(folder: Path, outdated: Sequence[Path]) -> Iterator[Path]:
    """The same for many files. They move into the folder, which may be new, as others leave it."""
    with drafting(folder if folder.exists() else folder.parent, folder) as draft:
        yield draft
        folder.mkdir(exist_ok=True)
        for path in outdated:
            path.unlink()
        for path in sorted(draft.iterdir()):
            path.replace(folder / path.name)
