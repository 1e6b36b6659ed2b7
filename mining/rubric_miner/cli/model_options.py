"""The options that every command with a model takes, declared once."""

import functools
import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

import typer

from rubric_miner.cli.output import note, say, say_json, say_table
from rubric_miner.records.arguments import listed
from rubric_miner.records.errors import InputError
from rubric_miner.stats import dollars

if TYPE_CHECKING:
    from rubric_miner.models import Estimate, Model

Role = Literal["curator", "judge", "agent"]
Judges = Annotated[list[str] | None, typer.Option("--judge", metavar="MODEL", help="Repeatable.")]

# Name: type, default, placeholder, help.
_RUN_OPTIONS: dict[str, tuple[Any, Any, str | None, str]] = {
    "offline": (bool, False, None, "Use stored answers only."),
    "max_cost": (float, 25.0, "DOLLARS", "Pause before this run could spend more."),
    "dry_run": (bool, False, None, "Estimate calls, tokens and dollars, and make no call."),
    "batch": (bool, False, None, "Use the provider's batch API: half price, up to 24 hours a round."),
    "price": (list[str] | None, None, "[MODEL=]IN,OUT", "Dollars per million input and output tokens."),
    "tries": (int, 3, "N", "Bad replies that a request may get, counted across runs."),
    "prompts": (Path | None, None, "DIR", "Prompt files that replace the built-in ones."),
}
_ROLE_OPTIONS: dict[str, tuple[Any, Any, str | None, str]] = {
    "effort": (str | None, None, "LEVEL", "The {role}'s reasoning effort, such as low or high."),
    "max_tokens": (int | None, None, "N", "Cap on one {role} reply, reasoning included."),
    "concurrency": (int | None, None, "N", "Calls to the {role} at a time.  [default: 16]"),
    "timeout": (float | None, None, "SECONDS", "How long to wait for one {role} reply.  [default: 600]"),
    "key_env": (str | None, None, "VARIABLE", "The environment variable with the {role}'s key."),
    "extra_body": (str | None, None, "JSON", "Fields to add to each {role} request."),
}


class Models:
    """The models of one run, as its options set them up."""

    def __init__(self, options: dict[str, Any], specs: Sequence[str]) -> None:
        """`specs` are all the models that the command names."""
        from rubric_miner.models import Model, Workspace

        self._options = options
        self._key_holders: dict[Role, Model] = {}
        self._prices = dict(map(_price, options["price"] or ()))
        known = {name for spec in specs for name in _names(Model(spec))}
        self._stray_prices = self._prices.keys() - known - {""}
        if options["prompts"] and not options["prompts"].is_dir():
            raise InputError(f"--prompts {options['prompts']} is not a folder.")
        self.workspace = Workspace(
            progress=True, **{name: options[name] for name in _RUN_OPTIONS.keys() - {"price"}}
        )

    def get(self, role: Role, spec: str | None) -> "Model":
        from rubric_miner.models import Model, default_model, preflight

        spec = spec or default_model("judge" if role == "judge" else "curator")
        model = Model(spec, workspace=self.workspace, **self._settings(role))
        model = replace(model, price=self._price_of(model))
        if model.key_env and model.url:
            first = self._key_holders.setdefault(role, model)
            if urlsplit(first.url).netloc != urlsplit(model.url).netloc:
                raise InputError(
                    f"--{role}-key-env would send one key to the servers of both {first.name} and "
                    f"{model.name}. Name models on one server, or give each its own key_env in Python."
                )
        preflight(model)
        return model

    def panel(self, role: Role, specs: Sequence[str | None] | None) -> "list[Model]":
        """The named models, or the default one when none is named."""
        return [self.get(role, spec) for spec in specs or [None]]

    def as_judge(self, curator: "Model") -> "Model":
        """The curator, with whichever of the judge's options were given."""
        return replace(curator, **self._settings("judge"))

    def _settings(self, role: Role) -> dict[str, Any]:
        values = {name: self._options[f"{role}_{name}"] for name in _ROLE_OPTIONS}
        given = {name: value for name, value in values.items() if value is not None}
        if "extra_body" in given:
            given["extra_body"] = _json_object(given["extra_body"], f"--{role}-extra-body")
        return given

    def _price_of(self, model: "Model") -> tuple[float, float] | None:
        from rubric_miner.models.money import is_listed

        for name in _names(model):
            if name in self._prices:
                return self._prices[name]
        if self._stray_prices and model.own_server:
            stray = min(self._stray_prices).partition("@")[0]
            raise InputError(
                f"--price {stray}=... names no model of this run, so --max-cost might not hold. "
                f"For {model.name}, write --price {model.model_id}=IN,OUT."
            )
        if "" in self._prices and is_listed(model):
            note(f"{model.name} keeps its listed price. --price {model.model_id}=IN,OUT would replace it.")
            return None
        return self._prices.get("")


def with_models(*roles: Role) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds the options to a command, which gets them as its keyword argument `models`."""
    added = [_parameter(name, *option) for name, option in _RUN_OPTIONS.items()]
    for role in roles:
        added += [
            _parameter(f"{role}_{name}", kind, default, placeholder, text.format(role=role))
            for name, (kind, default, placeholder, text) in _ROLE_OPTIONS.items()
        ]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            from rubric_miner.models import DryRun

            options = {parameter.name: arguments.pop(parameter.name) for parameter in added}
            named = (arguments[parameter.name] for parameter in own if _names_models(parameter))
            models = Models(options, [spec for given in named for spec in listed(given) if spec])
            try:
                command(**arguments, models=models)
            except DryRun as dry_run:
                _say_estimates(dry_run.estimates, as_json=arguments.get("as_json", False))

        own = [
            parameter
            for parameter in inspect.signature(command).parameters.values()
            if parameter.name != "models"
        ]
        run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return run

    return decorate


def _say_estimates(estimates: Sequence["Estimate"], *, as_json: bool) -> None:
    from rubric_miner.records.findings import total_cost

    calls, cost = sum(row.calls for row in estimates), total_cost(row.cost for row in estimates)
    if as_json:
        say_json({"dry_run": True, "calls": calls, "cost": cost, "stages": estimates})
        return
    say_table(
        ("stage", "model", "calls", "tokens in", "tokens out", "cost"),
        (
            (
                row.stage,
                row.model,
                row.calls,
                f"{row.input_tokens:,}",
                f"{row.output_tokens:,}",
                dollars(row.cost),
            )
            for row in estimates
        ),
    )
    say(f"\nAbout {calls:,} call(s), cost {dollars(cost)}. Output is a guess. No call was made.")
    if len({row.stage for row in estimates}) == 1:
        note("This is the next round of calls only. Any that depend on its answers will add to it.")


def _parameter(name: str, kind: Any, default: Any, placeholder: str | None, text: str) -> inspect.Parameter:
    option = typer.Option(f"--{name.replace('_', '-')}", metavar=placeholder, help=text)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


def _names_models(parameter: inspect.Parameter) -> bool:
    return any(getattr(each, "metavar", None) == "MODEL" for each in get_args(parameter.annotation))


def _names(model: "Model") -> tuple[str, ...]:
    return model.spec, model.name, model.model_id


def _price(text: str) -> tuple[str, tuple[float, float]]:
    name, _, prices = text.rpartition("=")
    try:
        given, written = map(float, prices.replace("$", "").replace("/", ",").split(","))
    except ValueError:
        raise InputError(
            f"--price {prices!r} is not IN,OUT in dollars per million tokens, such as 2,10."
        ) from None
    return name, (given, written)


def _json_object(text: str, option: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise InputError(f"""{option} must be a JSON object, such as '{{"temperature": 0}}'.""")
    return value
