"""Whether a bash command would run code. Whatever is not known to be safe counts as running it."""

import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from rubric_miner.integrations.agent.programs import UNKNOWN, is_safe

_BASH = Language(tree_sitter_bash.language())

# Syntax that runs nothing but the commands inside it.
_STRUCTURE = frozenset(
    """program list pipeline subshell compound_statement redirected_statement negated_command if_statement
    elif_clause else_clause while_statement do_group command_name command_substitution process_substitution
    concatenation string raw_string ansi_c_string number simple_expansion variable_name
    special_variable_name file_descriptor herestring_redirect heredoc_start heredoc_end heredoc_content
    heredoc_body unary_expression binary_expression""".split()  # noqa: SIM905
)
_LITERAL = {"word", "number", "string", "string_content", "raw_string", "concatenation", "command_name"}
# Others, such as PATH or GIT_PAGER, can change what a safe program does.
_HARMLESS_VARIABLE = re.compile(r"[a-z_][a-z_\d]*|IFS|LANG|LC_\w+|FILES?|DIR")
# The grammar passes over substitutions in some places, such as backticks in a here-document.
_SUBSTITUTION = re.compile(r"(?<!\\)(?:\\\\)*(?:`|\$[(\[])")
# Expansions and comparisons in which bash evaluates a variable's text.
_EVALUATED = re.compile(r"\$\{(?:!|[^}]*@P|\w+:[^-+=?])|^\[\[.*\s-(?:eq|ne|lt|le|gt|ge)\s", re.DOTALL)
# Git's settings can name programs for it to start.
_GIT_SETTINGS = re.compile(r"(?:git/|\.git)config\b")
# In `git stash && pytest; git stash pop`, running only the start would take the agent's edits away.
_STASHES = re.compile(r"\bgit stash\b(?! (?:pop|apply))")
_BETWEEN_WORDS = re.compile(rb"(?:[ \t]+(?:\\\n)*)*")


def runs_code(command: str) -> bool:
    source, root = _parse(command)
    if root.has_error or re.search(r"[\0\v\f]", command):
        return True
    return not all(_is_safe(node, source) for node in _walk(root))


def split_command(command: str) -> tuple[str, str]:
    """The leading statements that run no code, and the rest. Together they are the command."""
    if not runs_code(command):
        return command, ""
    source = command.encode(errors="replace")
    # A statement that runs code does so in every longer prefix too, so the last safe cut is found by halving.
    cuts = sorted(_cuts(_parse(command)[1]))
    safe = 0
    while cuts:
        middle = len(cuts) // 2
        if runs_code(start := source[: cuts[middle]].decode()) or _STASHES.search(start):
            cuts = cuts[:middle]
        else:
            safe, cuts = cuts[middle], cuts[middle + 1 :]
    return source[:safe].decode(), source[safe:].decode()


def _parse(command: str) -> tuple[bytes, Node]:
    """The grammar ends a here-document at `EOFError` or an indented `EOF`, so such lines are disguised."""
    source = command.encode(errors="replace")
    for end in set(re.findall(rb"""<<-? ?['"]?([A-Z]+)\b""", source)):
        source = re.sub(rb"(?m)^(?!\t*%b$)([ \t]*)%b" % (end, end), rb"\1_" + end[1:], source)
    return source, Parser(_BASH).parse(source).root_node


def _cuts(root: Node) -> Iterator[int]:
    """Where a statement ends and `;`, `&&`, `||` or a new line leads to the next."""
    for statement in root.named_children:
        yield statement.end_byte
        # The grammar hangs a last command's pipe or redirection on the whole list.
        while statement.type in ("list", "pipeline", "redirected_statement"):
            is_list, statement = statement.type == "list", statement.children[0]
            if is_list:
                yield statement.end_byte


def _walk(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.named_children


def _is_safe(node: Node, source: bytes) -> bool:
    if node.type in ("command", "file_redirect") and _GIT_SETTINGS.search(_text(node)):
        return False
    match node.type:
        case "command":
            words = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
            gaps = (source[left.end_byte : right.start_byte] for left, right in pairwise(node.children))
            return all(map(_BETWEEN_WORDS.fullmatch, gaps)) and is_safe([_value(word) for word in words])
        case "word":
            return "\n" not in _text(node) and not _SUBSTITUTION.search(_text(node))
        case "expansion" | "test_command":
            return not _EVALUATED.search(_text(node))
        case "string_content" | "regex" | "extglob_pattern":
            return not _SUBSTITUTION.search(_text(node))
        case "comment":
            return bool(re.search(rb"(?:^|[ \t;]|(?<!\\)\n)\Z", source[: node.start_byte][-2:]))
        case "variable_assignment" | "for_statement":
            return bool(_HARMLESS_VARIABLE.fullmatch(_text(node.named_children[0])))
        case "test_operator":
            return _text(node) != "-v"
        case "file_redirect":  # the grammar files any later arguments here
            return len(node.children_by_field_name("destination")) <= 1
        case "heredoc_redirect":
            return not node.children_by_field_name("argument") and _is_plain_heredoc(node)
    return node.type in _STRUCTURE


def _is_plain_heredoc(node: Node) -> bool:
    parts = {child.type: _text(child) for child in node.named_children}
    start, body = parts["heredoc_start"], parts.get("heredoc_body", "")
    delimiter = re.sub(r"""['"\\]""", "", start)
    ends_sooner = delimiter in (line.lstrip("\t") for line in body.split("\n"))
    return not ends_sooner and (delimiter != start or not _SUBSTITUTION.search(body))


def _value(word: Node) -> str:
    text = _text(word)
    is_brace_list = word.type == "concatenation" and re.fullmatch(r"[^'\"]*\{.*,.*\}.*", text)
    if is_brace_list or any(node.type not in _LITERAL for node in _walk(word)):
        return UNKNOWN
    try:
        [value] = shlex.split(text)
    except ValueError:
        return UNKNOWN
    return value


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
