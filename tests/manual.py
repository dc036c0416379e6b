"""Reads the manual: its blocks of code, the commands in them, and its links."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT

PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}

FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
# Output that a page shows is marked `text`.
SHELL = ("", "sh", "bash")
OURS = re.compile(r"([^=]*/)?pliant(-post)?|jobs/[\w.-]+|tests/run\.sh|\.ci/run")
# Only these may stand before the program on a line, with their own options.
STARTERS = re.compile(
    r"\w+=.*|do|time|env|sudo|(.*/)?python3|mpirun|mpiexec|srun|sbatch|qsub|apptainer"
)


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks_of(page):
    """The language and the text of each."""
    return FENCE.findall(text_of(page))


def prose_of(page):
    return FENCE.sub("", text_of(page))


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """The file and the anchor of each relative link and picture."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
    parts = [target.partition("#") for target in targets if "://" not in target]
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in parts]


@dataclass(frozen=True)
class Command:
    before: tuple[str, ...]  # variables, and a launcher with its options
    program: str  # `pliant`, `pliant-post`, or a script's path
    words: tuple[str, ...]
    is_synopsis: bool  # it has optional parts, and names in place of values

    def __str__(self):
        return shlex.join([*self.before, self.program, *self.words])

    @property
    def own_words(self):
        """Those that do not go to PETSc."""
        return self.words[: self.words.index("--")] if "--" in self.words else self.words

    @property
    def options(self):
        return [word.partition("=")[0] for word in self.own_words if re.match(r"--\w|-\w$", word)]


def split_line(line):
    """The words of each command on a line of shell."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|<>")
    lexer.whitespace_split = True
    commands = [[]]
    for word in lexer:
        if set(word) <= set(";&|<>") and word:
            commands.append([])
        else:
            commands[-1].append(word)
    return [words for words in commands if words]


def commands_on(line):
    is_synopsis = re.search(r" \[-| \| -", line) is not None
    if is_synopsis:
        line = re.sub(r"[][|]|\.\.\.", "", line)
    for words in split_line(line):
        for at, word in enumerate(words):
            if OURS.fullmatch(word) and (at == 0 or STARTERS.fullmatch(words[0])):
                program = word if word.startswith(("jobs/", "tests/", ".ci/")) else Path(word).name
                yield Command(tuple(words[:at]), program, tuple(words[at + 1 :]), is_synopsis)
                break


def commands_of(page):
    """Pliant's programs and scripts, in the order in which a page's blocks start them."""
    scripts = [text for language, text in blocks_of(page) if language in SHELL]
    lines = re.sub(r"\\\n|\n +(?=\[)", " ", "".join(scripts)).splitlines()
    return [command for line in lines if OURS.search(line) for command in commands_on(line.strip())]


def saved_name(text):
    """A block of YAML that starts with a file's name in a comment is to be saved under it."""
    match = re.match(r"# ([\w-]+\.yaml)\b", text)
    return match and match[1]
