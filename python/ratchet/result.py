from __future__ import annotations

from dataclasses import dataclass

from ratchet_hooks.messages import Json


@dataclass(repr=False)
class Result:
    """A run that has ended."""

    #: The best prompts, by name.
    prompts: dict[str, str]
    #: `confirmed`, `unconfirmed` or `unchanged`.
    verdict: str
    #: The sealed test: `before`, `after`, `gain`, `interval`, `p` and any `measures`.
    test: dict[str, Json] | None
    #: All that `ratchet run --json` prints.
    details: dict[str, Json]
    summary: str

    @property
    def prompt(self) -> str:
        if len(self.prompts) != 1:
            raise AttributeError(f"there are several prompts, in .prompts: {', '.join(self.prompts)}")
        return next(iter(self.prompts.values()))

    def __repr__(self) -> str:
        return self.summary
