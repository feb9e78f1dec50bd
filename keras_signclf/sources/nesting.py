"""Telling `SIGNER/CLASS/` folders from `CLASS/SIGNER/` ones.

Both have the same shape, so only their names can tell.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from importlib import resources

from ..core.errors import InputError
from ..core.example import natural_order
from ..core.progress import listed
from .parts import Folders

_GROUP_WORDS = re.compile(
    r"(signer|speaker|spk|person|people|user|subject|subj|participant|actor|volunteer|student|"
    r"talker|child|session|take|trial|day|night|week|site|location|place|room|recorder|recording|"
    r"rec|device|mic|phone|camera|cam|batch|fold|part|set|group|source)s?([\W\d_].*|[a-z])?"
    r"|[pstuv][\W_]?\d+|\d{4}\W?\d\d\W?\d\d.*"
    r"|(fe)?male|(in|out)doors?|left_?hand|right_?hand|clean|noisy|near|far|original|augmented"
)
_CLASS_WORDS = re.compile(r"(class|label|sign|gesture|word|letter|digit|command)s?([\W\d_].*)?")
_NUMBER_WORDS = {"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"}
_DIGITS_FROM_ZERO = {"0", "1"}


def class_depth(
    places: Sequence[Folders], known_classes: Collection[str], groups: Sequence[str] | None
) -> int | None:
    """Which of the two outer levels holds the classes, if the other holds groups.

    Args:
        places: The folders that each file lies in, from the outermost: at least two.
        known_classes: A trained model's classes.
        groups: Each file's group, if the user named them.

    Returns:
        0 or 1, or None if the inner folders do not recur, and so only sort a class's files.

    Raises:
        InputError: If they recur, and either level could be the classes.
    """
    pairs = {folders[:2] for folders in places}
    outer, inner = {pair[0] for pair in pairs}, Counter(pair[1] for pair in pairs)
    num_recurring = sum(count > 1 for count in inner.values())
    if known_classes and not outer <= set(known_classes):
        return 1 if inner.keys() <= set(known_classes) else None
    if num_recurring < max(2, len(inner) / 2):
        return None
    if known_classes:
        return 0
    for depth in (0, 1):
        if groups and all(group in f[depth] for f, group in zip(places, groups, strict=True)):
            return 1 - depth
    lead = _likeness_to_groups(outer) - _likeness_to_groups(inner.keys())
    if lead:
        return int(lead > 0)
    outer_names, inner_names = (listed(sorted(n, key=natural_order)) for n in (outer, inner))
    raise InputError(
        f"The classes could be the outer folders ({outer_names}) or the inner ones "
        f"({inner_names}). Name the others as groups (groups=): if the outer ones are people or "
        f"recordings, add --groups '{_pattern(places, 0)}', and if the inner ones are, "
        f"--groups '{_pattern(places, 1)}'. If neither holds the classes, use --labels."
    )


def _pattern(places: Sequence[Folders], depth: int) -> str:
    """A regular expression that finds the folder at `depth` in each of these files' paths."""
    if len({len(folders) for folders in places}) == 1:
        return "([^/]+)" + "/[^/]+" * (len(places[0]) - depth) + "$"
    names = sorted({re.escape(folders[depth]) for folders in places})
    return f".*(?:^|/)({'|'.join(names)})/"


def _likeness_to_groups(names: Collection[str]) -> int:
    """Positive for names of people or recordings, negative for those of classes, or else 0."""
    names = {name.casefold() for name in names}

    def most(count: int) -> bool:
        return 2 * count >= len(names)

    if most(sum(bool(_GROUP_WORDS.fullmatch(name)) for name in names)):
        return 2
    if most(sum(bool(_CLASS_WORDS.fullmatch(name)) for name in names)):
        return -2
    given_names = set(resources.files(__package__).joinpath("given_names.txt").read_text().split())
    if most(sum(re.split(r"[\W\d_]", name)[0] in given_names for name in names)):
        return 1
    # People and takes are numbered from 1.
    is_alphabet = most(sum(len(name) == 1 and name.isalpha() for name in names))
    return -1 if is_alphabet or names >= _DIGITS_FROM_ZERO or names & _NUMBER_WORDS else 0
