"""Section 6: how often an entity is realised by its first, second, ... slot.

It is read from the final text, so it applies to the references and to any system alike.
"""

from model.inputs.evidence import Evidence


def count_slot_ranks(text: str, evidence: Evidence, q: int) -> list[int]:
    """For each rank, the mentions written exactly as that slot. Of two that overlap, the longer."""
    found = {
        form: rank
        for forms in evidence.slots.values()
        for rank, form in enumerate(forms)
        if form and form in text
    }
    counts, taken = [0] * q, bytearray(len(text))
    for form in sorted(found, key=len, reverse=True):
        start = -1
        while (start := text.find(form, start + 1)) >= 0:
            end = start + len(form)
            inside_word = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
            if not inside_word and not any(taken[start:end]):
                taken[start:end] = b"\1" * len(form)
                counts[found[form]] += 1
    return counts
