"""What a message tells about the agent's work."""

from hardwon.model.record import Record


class Signal(Record):
    """`label` is "rule", "correction", "praise" or "none", and `probability` is how likely that label is.

    `statement` is the part of the message that says what to do or to avoid; empty if it does not say.
    `wants_recorded`: the person asks the agent to remember a rule or write it down.
    `repeated`: the person complains that an earlier instruction or a rule was ignored.
    """

    def __init__(
        self,
        label: str = "none",
        statement: str = "",
        wants_recorded: bool = False,
        repeated: bool = False,
        probability: float = 1.0,
    ) -> None:
        self.label = label
        self.statement = statement
        self.wants_recorded = wants_recorded
        self.repeated = repeated
        self.probability = probability
