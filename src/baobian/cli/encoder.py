"""`baobian encoder`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from baobian.cli import options


def encoder(
    model: options.Model = None,
    download: Annotated[
        bool, Option("--download", help="Fetch it from the hub, or the mirror in HF_ENDPOINT.")
    ] = False,
    folder: Annotated[
        Path | None, Option("--folder", metavar="DIR", help="Use the copy here from now on.")
    ] = None,
) -> None:
    """Check, fetch or point to the encoder that a model needs.

    \b
    Examples:
      baobian encoder -m tickets.baobian --download
      baobian encoder -m tickets.baobian --folder models/minilm
    """
    from baobian.classifier import load

    for name, place in load(model).find_encoder(folder, download=download).items():
        print(f"{name} is ready, in {place}.")
