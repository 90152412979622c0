"""What the events of a matter's work add up to, as docs/format.md specifies them."""
from typing import Iterator

from evidence import Message, Store

KINDS = {"matter-defined": "matter", "scope-defined": "scope", "search-defined": "search"}


def standing(store: Store) -> Iterator[dict]:
    """Each definition, each tag on an item and each owner that is in force."""
    definitions, labels, owners = {}, {}, {}
    entries = store.ledger.entries
    for entry in entries:
        action = entry.text(6)
        if action in KINDS:
            definitions[entry.number(7) or entry.number(1)] = (KINDS[action], store.message(entry))
        elif action in ("tagged", "untagged"):
            detail = store.message(entry)
            for record, number in detail.ids(4):
                item = f"M{entries[record].number(2)}-{record}" + (f".{number}" if number else "")
                key = (detail.number(3), detail.text(2), item)
                labels[key] = labels.get(key, []) + [detail.text(5)] if action == "tagged" else []
        elif action == "owner-set":
            detail = store.message(entry)
            owners[detail.text(2), detail.text(3)] = detail.text(4)

    def name_of(matter: int):
        return definitions[matter][1].text(2) if matter else None

    for kind, detail in definitions.values():
        if kind == "matter" or not detail.number(6):
            yield {"kind": kind, "name": detail.text(2), "matter": name_of(detail.number(3)),
                   "query": Message(detail.data(5)).text(1), "closed": bool(detail.number(6))}
    for (matter, tag, item), notes in labels.items():
        for note in notes:
            yield {"kind": "tag", "name": tag, "matter": name_of(matter), "id": item, "note": note}
    for (source, folder), owner in owners.items():
        if owner:
            yield {"kind": "owner", "name": owner, "source": source, "folder": folder}
