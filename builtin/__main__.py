"""Rebuild the built-in model, with a card that says how it fares on domains it has not seen."""

from pathlib import Path

from baobian.classifier.model import BUILTIN
from builtin.recipe import DOMAINS, recalls, train
from builtin.sources import arguments, corpus


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--keep", type=Path, help="a folder for the models with a domain left out")
    given = parser.parse_args()

    unseen = {}
    for domain in DOMAINS:
        model = train(given.data, without=domain)
        for name in domain:
            unseen[name] = recalls(model, corpus(given.data, name, "train"))
            print(f"Without {name}: {unseen[name]}", flush=True)
            if given.keep:
                model.save(given.keep / f"without-{name}.baobian")
    model = train(given.data)
    model.card_["unseen_domains"] = unseen
    model.save(BUILTIN)
    print(f"Wrote {BUILTIN}: {BUILTIN.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
