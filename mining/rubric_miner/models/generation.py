"""Batched generation with transformers, held to each reply's schema by llguidance."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import jinja2
import llguidance
import llguidance.hf
import torch
import transformers

from rubric_miner.models import logprobs
from rubric_miner.models.call import Call
from rubric_miner.models.completion import CUT_OFF, TOO_LONG, Completion, Usage
from rubric_miner.records.errors import InputError, RubricMinerError

# Prompt tokens in one batch, padding included.
_BATCH_TOKENS = {"cuda": 65_536, "mps": 16_384, "cpu": 8_192}
# With free white space, a small model can fill its whole cap with it.
_JSON_STYLE: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


@dataclass
class _Row:
    call: Call
    prompt: list[int]


class Generator:
    def __init__(self, hub_id: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.device = "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(hub_id, trust_remote_code=False)
            if not self._tokenizer.chat_template:
                raise InputError(f"local:{hub_id} has no chat template. Choose an instruction-tuned model.")
            self._network = transformers.AutoModelForCausalLM.from_pretrained(
                hub_id, dtype=torch.float32 if self.device == "cpu" else "auto", trust_remote_code=False
            ).to(self.device)
        except (OSError, ValueError, torch.OutOfMemoryError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"Cannot load local:{hub_id}: {cause} Check the Hub id or folder.") from error
        config = self._network.config.get_text_config()
        self._context = getattr(config, "max_position_embeddings", None) or self._tokenizer.model_max_length
        self._vocabulary = llguidance.hf.from_tokenizer(self._tokenizer)
        # Each model's own sampling defaults would make one call's answer depend on its neighbours.
        self._network.generation_config = transformers.GenerationConfig(
            eos_token_id=self._vocabulary.eos_token, pad_token_id=self._vocabulary.eos_token
        )

    def answer(self, calls: Sequence[Call], cancelled: threading.Event) -> Iterator[tuple[Call, Completion]]:
        rows = sorted((_Row(call, self._prompt(call)) for call in calls), key=lambda row: len(row.prompt))
        budget = _BATCH_TOKENS[self.device]
        while rows and not cancelled.is_set():
            model, longest = rows[-1].call.request.model, len(rows[-1].prompt)
            if longest + min(model.cap, self._context // 4) > self._context:
                yield rows.pop().call, Completion(TOO_LONG, "overflow", cost=0.0)
                continue
            batch = rows[-max(1, min(model.concurrency, budget // longest)) :]
            try:
                replies = self._generate(batch, min(model.cap, self._context - longest), cancelled)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise RubricMinerError(
                        f"{model.name} ran out of GPU memory. Try a smaller model."
                    ) from None
                budget = len(batch) * longest // 2
                continue
            if not cancelled.is_set():
                yield from zip((row.call for row in batch), replies, strict=True)
                del rows[-len(batch) :]

    def _prompt(self, call: Call) -> list[int]:
        system, *pieces = (part.encode(errors="replace").decode() for part in call.request.parts)
        try:
            return self._encode(call, system=system, user="\n\n".join(pieces))
        except jinja2.TemplateError:  # some chat templates have no system role
            return self._encode(call, user="\n\n".join([system, *pieces]))

    def _encode(self, call: Call, **texts: str) -> list[int]:
        # A patch that spells a control token, such as the end of a turn, must not become one.
        for control in self._tokenizer.added_tokens_decoder.values():
            if control.special:
                spelled = control.content
                texts = {
                    role: text.replace(spelled, f"{spelled[0]} {spelled[1:]}") for role, text in texts.items()
                }
        return list(
            self._tokenizer.apply_chat_template(
                [{"role": role, "content": text} for role, text in texts.items()],
                add_generation_prompt=True,
                return_dict=False,
                enable_thinking=False,
            )
        )

    def _generate(self, batch: list[_Row], cap: int, cancelled: threading.Event) -> list[Completion]:
        width, end = len(batch[-1].prompt), self._vocabulary.eos_token
        prompts = [[end] * (width - len(row.prompt)) + row.prompt for row in batch]
        mask = [[0] * (width - len(row.prompt)) + [1] * len(row.prompt) for row in batch]
        guides = [_Guide(row.call, self._vocabulary) for row in batch]

        def choose(_: Any, scores: Any) -> Any:
            tokens = [
                end if cancelled.is_set() else guide.choose(row)
                for guide, row in zip(guides, scores.cpu(), strict=True)
            ]
            chosen = torch.tensor(tokens, device=scores.device)[:, None]
            return torch.full_like(scores, -torch.inf).scatter_(1, chosen, 0.0)

        self._network.generate(
            input_ids=torch.tensor(prompts, device=self.device),
            attention_mask=torch.tensor(mask, device=self.device),
            max_new_tokens=cap,
            logits_processor=[choose],
        )
        return [guide.completion(len(row.prompt)) for guide, row in zip(guides, batch, strict=True)]


class _Guide:
    """Picks one reply's tokens among those that its schema allows."""

    def __init__(self, call: Call, vocabulary: llguidance.LLTokenizer) -> None:
        request = call.request
        grammar = llguidance.LLMatcher.grammar_from_json_schema(
            request.reply.model_json_schema(), _JSON_STYLE
        )
        self._matcher = llguidance.LLMatcher(vocabulary, grammar, log_level=0)
        if self._matcher.is_error():
            raise RubricMinerError(f"Cannot enforce {request.reply.__name__}: {self._matcher.get_error()}")
        self._vocabulary = vocabulary
        self._tokens: list[int] = []
        self._wants_odds = request.logprobs
        self._odds: dict[str, float] = {}
        # A second try or sample at temperature 0 would only repeat the first.
        first = call.number == 1 and not request.sample
        self._temperature = float(request.model.extra_body.get("temperature", 0.0 if first else 0.7))
        self._random = torch.Generator().manual_seed(int(request.key[:12], 16) + call.number)

    def choose(self, scores: Any) -> int:
        if self._matcher.is_stopped():
            return self._vocabulary.eos_token
        allowed = torch.frombuffer(bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8)
        size = min(len(allowed), len(scores))
        scores = scores[:size].masked_fill(allowed[:size] == 0, -torch.inf)
        if self._temperature:
            token = int(torch.multinomial((scores / self._temperature).softmax(0), 1, generator=self._random))
        else:
            token = int(scores.argmax())
        if self._wants_odds and not self._odds:
            self._odds = self._digit_odds(scores, token)
        self._matcher.consume_token(token)
        self._tokens.append(token)
        return token

    def _digit_odds(self, scores: Any, token: int) -> dict[str, float]:
        """Empty unless `token` brings the reply's opening digit."""
        spell = self._vocabulary.decode_str
        before = spell(self._tokens)
        if not logprobs.opening_digit(before + spell([token])):
            return {}
        top = scores.float().log_softmax(0).topk(logprobs.CANDIDATES)
        candidates = zip((spell([each]) for each in top.indices.tolist()), top.values.tolist(), strict=True)
        return {digit: odds for digit, odds in logprobs.digit_odds(before, candidates).items() if odds}

    def completion(self, prompt_tokens: int) -> Completion:
        usage = Usage(prompt_tokens, len(self._tokens))
        if self._matcher.is_error():
            cause = self._matcher.get_error().partition("\n")[0]
            return Completion(f"the reply could not be held to its schema: {cause}", "bad", usage)
        if not self._matcher.is_accepting():
            return Completion(CUT_OFF, "bad", usage)
        return Completion(self._vocabulary.decode_str(self._tokens), None, usage, odds=self._odds)
