"""The tasks of a run, under SWE-bench's field names."""

from collections import Counter
from collections.abc import Sequence

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from rubric_miner.pool import PoolSource
from rubric_miner.pool.reading.rows import BadRow
from rubric_miner.pool.reading.sources import tables_of
from rubric_miner.records.errors import InputError, first_fault


class Instance(BaseModel):
    """Other fields, the gold patch and the tests among them, are dropped here and never reach an agent."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    instance_id: str = Field(pattern=r"^\w[\w.+-]*$", max_length=200)
    problem_statement: str = Field(min_length=1)
    repo: str | None = None
    base_commit: str | None = None
    image_name: str | None = Field(
        default=None,
        pattern=r"^(\w\S*)?$",
        validation_alias=AliasChoices("image_name", "docker_image", "image"),
    )

    @property
    def image(self) -> str:
        """By default, the image that SWE-bench publishes for this id."""
        name = self.instance_id.replace("__", "_1776_").lower()
        return self.image_name or f"docker.io/swebench/sweb.eval.x86_64.{name}:latest"


def read_instances(source: PoolSource) -> list[Instance]:
    """From JSON, JSON Lines, CSV or Parquet, a Hub data set, or rows."""
    instances = []
    for table in tables_of(source, Instance.model_fields):
        for row in table:
            if isinstance(row, BadRow):
                raise row
            try:
                instances.append(Instance.model_validate(row.value))
            except ValidationError as error:
                raise InputError(
                    f"{row.place}: {first_fault(error)}. An instance needs a "
                    "problem_statement, and an instance_id that can name a file."
                ) from None
    if not instances:
        raise InputError("There are no instances. Each needs an instance_id and a problem_statement.")
    return instances


def refuse_repeats(instances: Sequence[Instance]) -> None:
    for name, count in Counter(each.instance_id.casefold() for each in instances).most_common(1):
        if count > 1:
            raise InputError(
                f"{name} is listed {count} times, and a run has one prediction for each. Keep one."
            )
