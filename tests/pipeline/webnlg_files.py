"""Made-up WebNLG releases."""

from xml.sax.saxutils import escape

TRAIN = [("Town", ["Alby | country | Norvia"], ["Alby is a town in the land of Norvia."])]
TEST = [
    ("Town", ["Brev | country | Norvia"], ["Brev is a town in Norvia.", "Brev lies in Norvia."]),
    ("Town", ["Čorn | mayor | Ida_Holm"], ["The mayor of Čorn is Ida Holm."]),
    ("Moon", ["Tull | mass | 6.5"], [f"Tull has a mass of 6.5{end}" for end in ".!?;"]),
]


def xml(entries):
    body = "".join(
        f'<entry category="{category}" eid="Id{number}"><modifiedtripleset>'
        + "".join(f"<mtriple>{escape(triple)}</mtriple>" for triple in triples)
        + "</modifiedtripleset>"
        + "".join(f"<lex>{escape(text)}</lex>" for text in texts)
        + "</entry>\n"
        for number, (category, triples, texts) in enumerate(entries, 1)
    )
    return f"<benchmark><entries>\n{body}</entries></benchmark>"


def write_release(folder, train=TRAIN, test=TEST, test_file="testdata_with_lex.xml"):
    files = {"train/1triples/a.xml": train, "dev/1triples/a.xml": train, f"test/{test_file}": test}
    for name, entries in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(xml(entries), "utf-8")
    return folder
