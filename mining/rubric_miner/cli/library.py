"""`rubric-miner library`: looking at versions, and making the next one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rubric_miner.cli.output import AsJson, note, say, say_json, say_table, share
from rubric_miner.records.errors import InputError

if TYPE_CHECKING:
    from rubric_miner.library import Library

app = typer.Typer(help="Look at libraries, and make their next versions.", no_args_is_help=True)

Ref = Annotated[str, typer.Argument(metavar="LIBRARY", help="A path, a version, or a name for its newest.")]
Categories = Annotated[list[str] | None, typer.Option("--category", help="A category. Repeatable.")]
NewName = Annotated[str | None, typer.Option(help="Publish under this name instead.")]
Reason = Annotated[str, typer.Option(help="Why, for the version's history.")]
Threshold = Annotated[float, typer.Option(help="The cosine from which two lessons are the same.")]


@app.command("list")
def list_versions(as_json: AsJson = False) -> None:
    """List the versions in ./libraries and the shipped ones."""
    from rubric_miner.library import readable_libraries

    summaries = [_summary(library) for library in readable_libraries()]
    if as_json:
        for summary in summaries:
            say_json(summary)
    elif summaries:
        columns = ["version", "lessons", "probes", "parent", "reason"]
        say_table(columns, ([_or_dash(summary[column]) for column in columns] for summary in summaries))
    else:
        note("No libraries yet. Make one with `rubric-miner mine` or `rubric-miner library import`.")


@app.command()
def show(
    ref: Ref,
    id: Annotated[str | None, typer.Argument(help="Show this lesson in full.")] = None,
    categories: Categories = None,
    as_json: AsJson = False,
) -> None:
    """Show a library's lessons."""
    from rubric_miner.library import Library, lesson_row, to_markdown

    if id and categories:
        raise InputError("Give a lesson's id or --category, not both.")
    library = Library.load(ref)
    if id:
        lesson = library.lesson(id)
        return say_json(lesson_row(lesson)) if as_json else say(to_markdown(lesson).rstrip())
    wanted, manifest = library.categories(categories or ()), library.manifest
    if as_json:
        lessons = [lesson_row(each) for each in library.lessons if not wanted or each.category in wanted]
        return say_json(_summary(library) | {"manifest": manifest, "lessons": lessons})
    say(f"{library.version}: {manifest.lessons} lessons, {manifest.probes} probes")
    say(f"From {manifest.parent}: {manifest.reason}" if manifest.parent else f"Origin: {manifest.reason}")
    if manifest.model_written:
        say(f"Model-written: {' and '.join(manifest.model_written)}")
    say(f"{manifest.note}\n" if manifest.note else "")
    shown = (each for each in library.headlines if not wanted or each.category in wanted)
    rows = ([each.id, share(each.applicability), each.category, each.title] for each in shown)
    return say_table(["id", "applies", "category", "title"], rows)


@app.command()
def why(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="[LIBRARY] ID",
            help="A lesson's id, or its start or end. LIBRARY is by default the latest that knows of it.",
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Tell one lesson's story, from its source failures to its fate."""
    from rubric_miner.library import Library, lesson_story

    *refs, id = names
    if len(refs) > 1:
        raise InputError("Give one lesson's id, after one library at most.")
    story = lesson_story(id, Library.load(refs[0]) if refs else None)
    if as_json:
        return say_json(story)
    say(f"{story.id}\n{story.lesson.as_prompt()}\n")
    if story.lesson.sources:
        answer = {True: "yes", False: "no", None: "unchecked"}
        rows = (
            [*map(_or_dash, (one.attempt, one.repo, one.curator)), answer[one.flagged], answer[one.spared]]
            for one in story.lesson.sources
        )
        say_table(["source failure", "repository", "curator", "flags it", "spares the accepted patch"], rows)
        say()
    for event in story.events:
        say(f"{event.version}: {event.what}")
    return say(f"Fate: {story.fate}")


@app.command()
def diff(
    old: Annotated[str, typer.Argument(help="The earlier library. Alone, it is compared with its parent.")],
    new: Annotated[str | None, typer.Argument(help="The later library.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the lessons that were added, dropped, merged, edited or re-measured."""
    from rubric_miner.library import Library, diff_libraries, parent_of

    later = Library.load(new or old)
    difference = diff_libraries(Library.load(old) if new else parent_of(later), later)
    if as_json:
        return say_json(difference)
    rows = [
        [kind, change.id, change.title, f"into {change.into}" if change.into else change.reason]
        for kind in ("added", "dropped", "merged", "edited")
        for change in getattr(difference, kind)
    ] + [
        ["re-measured", change.id, change.title, f"{share(change.before)} to {share(change.after)}"]
        for change in difference.remeasured
    ]
    say(f"{difference.old} to {difference.new}{'' if rows else ': no lesson changed'}")
    return say_table(["change", "id", "title", "detail"], rows) if rows else None


@app.command()
def drop(
    ref: Ref,
    categories: Categories = None,
    ids: Annotated[list[str] | None, typer.Option("--id", help="A lesson's id. Repeatable.")] = None,
    below: Annotated[
        float | None, typer.Option(help="Lessons with applicability under this (0 to 1).")
    ] = None,
    name: NewName = None,
    reason: Reason = "",
    as_json: AsJson = False,
) -> None:
    """Write the next version without the lessons that match any of the options."""
    from rubric_miner.library import Library, drop_lessons

    old = Library.load(ref)
    new = drop_lessons(old, categories=categories or (), ids=ids or (), below=below, name=name, reason=reason)
    _announce(new, as_json, is_old=new is old)


@app.command()
def dedup(
    ref: Ref,
    threshold: Threshold = 0.90,
    embedder: Annotated[str | None, typer.Option(help="Compare with this model, not the library's.")] = None,
    name: NewName = None,
    as_json: AsJson = False,
) -> None:
    """Write the next version with lessons that say the same thing merged."""
    from rubric_miner.library import Library, dedup_library

    old = Library.load(ref)
    new = dedup_library(old, threshold=threshold, model=embedder, name=name)
    _announce(new, as_json, is_old=new is old)


@app.command()
def merge(
    refs: Annotated[list[str], typer.Argument(metavar="LIBRARY...", help="The first gives the name.")],
    threshold: Threshold = 0.90,
    name: NewName = None,
    as_json: AsJson = False,
) -> None:
    """Write one version with the lessons and probes of several libraries, deduplicated."""
    from rubric_miner.library import Library, merge_libraries

    _announce(merge_libraries([Library.load(ref) for ref in refs], threshold=threshold, name=name), as_json)


@app.command("import")
def import_lessons(
    file: Annotated[str, typer.Argument(help="Lessons as JSON Lines or Markdown; - is stdin.")],
    name: Annotated[str, typer.Option(help="The library whose next version they become.")],
    parent: Annotated[
        str | None, typer.Option("--from", help="The library that they were exported from.")
    ] = None,
    embedder: Annotated[str | None, typer.Option(help="A sentence-transformers model or folder.")] = None,
    reason: Reason = "",
    as_json: AsJson = False,
) -> None:
    """Publish a file of lessons. An edited lesson's applicability is unknown until it is validated."""
    from rubric_miner.library import Library, folders, import_library

    origin = Library.load(parent) if parent else None
    newest = folders.newest(name, folders.ROOT)
    new = import_library(file, name, parent=origin, embedder=embedder, reason=reason)
    _announce(new, as_json, is_old=new.path == (newest and newest.resolve()))


@app.command()
def export(
    ref: Ref,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="By default, stdout.")] = None,
    form: Annotated[
        Literal["jsonl", "markdown"] | None,
        typer.Option("--format", help="By default, from the file's suffix."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a library's lessons as JSON Lines or Markdown, to edit or share."""
    from rubric_miner.library import Library, export_library

    output = None if output == Path("-") else output
    if as_json and form == "markdown" and not output:
        raise InputError("--json and --format markdown both want stdout. Give the Markdown a file with -o.")
    library = Library.load(ref)
    text = export_library(library, output, form=form)
    if not output:
        print(text, end="")  # Both forms escape control characters.
    elif as_json:
        say_json({"version": library.version, "lessons": library.manifest.lessons, "path": output})
    else:
        note(f"Wrote {library.manifest.lessons} lessons to {output}.")


def _announce(library: "Library", as_json: bool, *, is_old: bool = False) -> None:
    gone = 0 if is_old else len(library.dropped)
    if as_json:
        say_json(_summary(library) | {"dropped": gone})
    else:
        origin = f", from {library.manifest.parent}" if library.manifest.parent else ""
        say(f"{library.version}{origin}: {library.manifest.lessons} lessons kept, {gone} dropped or replaced")


def _summary(library: "Library") -> dict[str, object]:
    fields = ("version", "lessons", "probes", "parent", "reason", "checksum")
    return {"name": library.name, "path": library.path} | {
        key: getattr(library.manifest, key) for key in fields
    }


def _or_dash(value: object) -> object:
    return "-" if value in (None, "") else value
