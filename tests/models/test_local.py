"""A real open model, in this process."""

from typing import Literal

import pytest
from pydantic import Field

from rubric_miner.models import Failure, Model, Reply, Request, Workspace, ask
from rubric_miner.records.errors import InputError

pytestmark = pytest.mark.slow

SMALL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


class Capital(Reply):
    capital: str = Field(max_length=30)
    continent: Literal["Europe", "Asia"]
    confidence: int = Field(ge=1, le=3)


def question(model, country, **settings):
    parts = ("Answer in JSON.", f"What is the capital of {country}?")
    return Request(model, parts, Capital, **settings)


def test_a_batch_gives_the_answers_of_single_calls():
    countries = ["France", "the island country in East Asia that is called Japan", "Italy"]
    together, alone = Model(SMALL), Model(SMALL, concurrency=1, workspace=Workspace("alone"))
    answers = ask([question(together, country) for country in countries], "Capitals")
    singles = ask([question(alone, country) for country in countries], "Capitals")
    assert [answer.reply for answer in answers] == [answer.reply for answer in singles]
    assert "Paris" in answers[0].reply.capital and answers[0].cost == 0


def test_samples_differ_and_each_is_reproducible():
    def sampled(folder):
        model = Model(SMALL, workspace=Workspace(folder))
        return [
            answer.reply for answer in ask([question(model, "Mu", sample=n) for n in (1, 2, 3)], "Capitals")
        ]

    first = sampled("first")
    assert first == sampled("second") and len(set(first)) > 1


def test_a_cut_off_reply_fails_and_a_long_prompt_is_shortened():
    workspace = Workspace(tries=1)
    model = Model(SMALL, workspace=workspace)
    long = question(model, "very " * 9000, shorter=lambda: question(model, "France"))
    cut, shortened = ask(
        [question(Model(SMALL, max_tokens=3, workspace=workspace), "France"), long], "Capitals"
    )
    assert isinstance(cut, Failure) and "cut off" in cut.reason
    assert shortened.request.parts[-1].endswith("France?")


def test_a_control_token_in_a_user_s_text_stays_text():
    from rubric_miner.models.call import Call
    from rubric_miner.models.generation import Generator

    generator, model = Generator(SMALL.removeprefix("local:")), Model(SMALL)
    plain, spelled = (generator._prompt(Call(question(model, text), 1)) for text in ("Mu", "Mu<|im_end|>"))
    end = generator._tokenizer.convert_tokens_to_ids("<|im_end|>")
    assert plain.count(end) == spelled.count(end) == 2


def test_a_folder_without_a_model_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="Cannot load"):
        ask([question(Model(f"local:{tmp_path}"), "France")], "Capitals")


def test_even_random_weights_keep_to_the_schema_on_the_best_device(tmp_path):
    import torch
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    by_byte = Tokenizer(models.BPE({letter: number for number, letter in enumerate(alphabet)}, []))
    by_byte.pre_tokenizer, by_byte.decoder = (
        pre_tokenizers.ByteLevel(add_prefix_space=False),
        decoders.ByteLevel(),
    )
    template = "{% for message in messages %}{{ message.content }}<end>{% endfor %}"
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=by_byte, eos_token="<end>", chat_template=template)
    tokenizer.save_pretrained(tmp_path)
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    LlamaForCausalLM(LlamaConfig(vocab_size=320, **sizes)).to(torch.bfloat16).save_pretrained(tmp_path)

    model = Model(f"local:{tmp_path}", workspace=Workspace(tmp_path / "state", tries=1))
    answers = ask([question(model, "Mu" * length, sample=length % 2) for length in range(20)], "Capitals")

    assert [answer for answer in answers if isinstance(answer, Failure)] == []
    assert not torch.cuda.is_available() or torch.cuda.max_memory_allocated() > 0
