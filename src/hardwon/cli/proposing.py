"""`guide` and `propose`."""

from hardwon.cli import frame, output
from hardwon.drafting import guide as guiding
from hardwon.model.strings import tokens


@frame.command("guide")
def guide() -> None:
    """It needs no workspace."""
    text = guiding.for_agent()
    output.emit({"text": text, "tokens": tokens(text)}, text)
