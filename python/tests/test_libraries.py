"""Ratchet with the real DSPy, GEPA, pandas and datasets."""

import os
import re

import datasets
import pandas
import pytest
import ratchet.dspy
import ratchet.gepa
from ratchet.rows import Rows, rows_of

RULE = "Always shout."
WORDS = [f"word{number}" for number in range(40)]
OPTIONS = {
    "proposer": "openai/mock",
    "budget": 100,
    "concurrency": 2,
    "search": {"allowExamples": False},
    "retry": {"pauseAfterSeconds": 5},
}


def test_a_frame_and_a_dataset_give_the_rows_that_a_list_does():
    listed = [{"text": "a", "label": "no", "n": 1}, {"text": "b", "label": "yes", "n": None}]
    frame = pandas.DataFrame(listed).astype({"n": "Int64"})
    dataset = datasets.Dataset.from_list(listed).class_encode_column("label")
    assert dataset[1]["label"] == 1
    assert Rows().add(frame, "data") == Rows().add(dataset, "data") == Rows().add(listed, "data")
    with pytest.raises(ratchet.InputError, match="row 1 of data must be a dict, not str"):
        rows_of(["a"], "data")


def test_a_dspy_program_gets_the_rule_in_the_predictor_at_fault(provider, monkeypatch):
    # Without this, LiteLLM fetches its price list as it is imported.
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    import dspy

    def answer(system, user):
        if "<failure>" in user:
            return f"<fault>{re.search(r'Step 2 .(.+?). got', user)[1]}</fault><proposal>{RULE}</proposal>"
        word = re.search(r"word\d+", user)[0]
        field, value = (
            ("answer", word.upper() if RULE in system else word) if "`answer`" in system else ("note", word)
        )
        return f"<{field}>{value}</{field}>"

    class Echo(dspy.Module):
        def __init__(self):
            self.read = dspy.Predict("question -> note")
            self.write = dspy.Predict("note -> answer")

        def forward(self, question):
            return self.write(note=self.read(question=question).note)

    provider(answer)
    examples = [dspy.Example(question=word, answer=word.upper()).with_inputs("question") for word in WORDS]
    program = Echo()
    with dspy.context(
        lm=dspy.LM("openai/mock", model_type="chat", api_base=os.environ["OPENAI_BASE_URL"], cache=False)
    ):
        result = ratchet.dspy.optimize(
            program, examples, lambda gold, got: gold.answer == got.answer, **OPTIONS
        )
        assert result.program(question="word99").answer == "WORD99"

    assert result.verdict == "confirmed"
    assert [RULE in text for text in result.prompts.values()] == [False, True]
    assert RULE not in program.write.signature.instructions
    assert result.details["usage"]["tokens"] == 25 * (
        result.details["usage"]["calls"] + result.details["usage"]["rollouts"]
    )


def test_a_gepa_adapter_scores_and_explains(provider):
    from gepa.adapters.default_adapter.default_adapter import DefaultAdapter

    provider(
        lambda _, user: f"<proposal>{RULE if 'The correct answer is' in user else 'Try harder.'}</proposal>"
    )
    adapter = DefaultAdapter(lambda chat: chat[1]["content"].upper() if RULE in chat[0]["content"] else "no")
    items = [{"input": word, "answer": word.upper(), "additional_context": {}} for word in WORDS]
    result = ratchet.gepa.optimize(
        adapter, {"system prompt": "Repeat it."}, items[:30], valset=items[30:], **OPTIONS
    )

    assert (result.verdict, result.test["before"], result.test["after"]) == ("confirmed", 0, 1)
    assert RULE in result.prompts["system prompt"]
