"""Puts an op's questions to the person at the terminal."""

import sys
from collections.abc import Mapping
from typing import Any

from verbset import text
from verbset.call import CannotAsk, Question
from verbset.cli.safe import printable
from verbset.dispatch.threads import Threads


async def answer(questions: Mapping[str, Question]) -> Mapping[str, Any]:
    if any(question.method != "elicitation/create" for question in questions.values()):
        raise CannotAsk(questions)

    # In a thread that nothing waits for, so that Ctrl-C ends the call while the prompt is open.
    threads = Threads()
    return {key: await threads.run(_fill, question.params) for key, question in questions.items()}


def _fill(form: Mapping[str, Any]) -> dict[str, Any]:
    fields = form["requestedSchema"].get("properties", {})
    try:
        if not fields:
            return {"action": "accept" if _is_yes(_line(f"{form['message']} [y/N]")) else "decline"}

        if list(fields) == ["value"]:  # One plain answer needs no label of its own.
            typed = {"value": _line(form["message"] + _choices(fields["value"]))}
        else:
            print(printable(form["message"]), file=sys.stderr)
            labels = {name: own.get("title", name) + _choices(own) for name, own in fields.items()}
            typed = {name: _line(f"  {label}:") for name, label in labels.items()}
    except EOFError:
        print(file=sys.stderr)
        return {"action": "cancel"}

    defaults = {name: own["default"] for name, own in fields.items() if "default" in own}
    content = {name: _value(line, fields[name]) for name, line in typed.items() if line}
    return {"action": "accept", "content": defaults | content}


def _choices(field: Mapping[str, Any]) -> str:
    choices = ["y", "n"] if field.get("type") == "boolean" else field.get("enum")
    listed = f" ({'/'.join(map(str, choices))})" if choices else ""
    return f"{listed} [{field['default']}]" if "default" in field else listed


def _value(line: str, field: Mapping[str, Any]) -> Any:
    match field.get("type", "string"):
        case "boolean":
            return _is_yes(line)
        case "array":
            return [item.strip() for item in line.split(",")]
        case kind:
            return text.read(line, kind)


def _is_yes(line: str) -> bool:
    return line.strip().lower() in ("y", "yes", "true")


def _line(prompt: str) -> str:
    print(printable(prompt), end=" ", file=sys.stderr, flush=True)
    # Unbuffered: a thread that holds the lock of `sys.stdin` would abort the exit of Python.
    with open(0, "rb", buffering=0, closefd=False) as terminal:
        line = terminal.readline()
    if not line:
        raise EOFError
    return line.decode(errors="replace").rstrip("\r\n")
