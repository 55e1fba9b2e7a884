"""Translation edit rate (Snover et al. 2006), with tercom's rules for shifting phrases.

Each word becomes one character, so a shift is a few string slices and rapidfuzz can measure it.
Its edit distance is exact where tercom and sacrebleu search a beam, so a rare text differs.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from rapidfuzz.distance.Levenshtein import distance

LONGEST_PHRASE = 10
FARTHEST_SHIFT = 50


def count_ter(output: str, references: Sequence[str]) -> tuple[float, float]:
    """The fewest edits that lead to any reference, and the references' mean length."""
    letters: dict[str, str] = {}
    text, *targets = (
        "".join([letters.setdefault(word, chr(len(letters))) for word in words.split()])
        for words in (output, *references)
    )
    words = Counter(text)
    fewest = len(text) + max(map(len, targets))
    for target in sorted(targets, key=lambda target: distance(text, target)):
        # No shift mends a word that one side lacks.
        floor = max(len(text), len(target)) - (words & Counter(target)).total()
        if floor < fewest:
            fewest = min(fewest, _edits(text, target, floor))
    return fewest, sum(map(len, targets)) / len(targets)


def _edits(text: str, target: str, floor: int) -> int:
    """Make the best shift until none helps. Ties go to the longest phrase, then the earliest."""
    places: dict[str, list[int]] = {}
    for place, word in enumerate(target):
        places.setdefault(word, []).append(place)
    shifts, left = 0, distance(text, target)
    while left > floor + 1:
        best = (left, -LONGEST_PHRASE - 1, 0, 0, text)
        for start, end, to in _shifts(text, target, places, left):
            rest = text[:start] + text[end:]
            at = to - (end - start) if to > end else to
            moved = rest[:at] + text[start:end] + rest[at:]
            if (after := distance(moved, target)) <= best[0]:
                best = min(best, (after, start - end, start, to, moved))
        if best[0] == left:
            break
        shifts, left, text = shifts + 1, best[0], best[-1]
    return shifts + left


def _shifts(
    text: str, target: str, places: dict[str, list[int]], edits: int
) -> Iterator[tuple[int, int, int]]:
    """Candidate shifts: each misaligned phrase that matches an unmatched one of the target."""
    after, text_error, target_error = _align(text, target, edits)
    for start, word in enumerate(text):
        for place in places.get(word, ()):
            if abs(place - start) > FARTHEST_SHIFT:
                continue
            shortest = max(text_error[start] - start, target_error[place] - place) + 1
            for length in range(shortest, LONGEST_PHRASE + 1):
                end = start + length
                if end > len(text) or text[start:end] != target[place : place + length]:
                    break
                if not start < after[place + 1] <= end:
                    for to in set(after[place : place + length + 1]):
                        yield start, end, to


def _align(text: str, target: str, edits: int) -> tuple[list[int], list[int], list[int]]:
    """Walk a cheapest edit path backwards, preferring a substitution, then a deletion.

    Returns how much of the text goes with each prefix of the target, and for each place of the
    text and of the target, the next place that is in error.
    """
    i, j = len(text), len(target)
    after, text_error, target_error = [0] * (j + 1), [i] * (i + 1), [j] * (j + 1)
    while i and j:
        if text[i - 1] == target[j - 1]:
            after[j] = i
            i, j = i - 1, j - 1
            text_error[i], target_error[j] = text_error[i + 1], target_error[j + 1]
            continue
        edits -= 1
        substitute = distance(text[: i - 1], target[: j - 1]) == edits
        delete = not substitute and distance(text[: i - 1], target[:j]) == edits
        if not delete:
            after[j] = i
            j -= 1
            target_error[j] = j
        if substitute or delete:
            i -= 1
            text_error[i] = i
    text_error[:i], target_error[:j] = range(i), range(j)
    return after, text_error, target_error
