"""An op with `confirm` does not start until someone has said yes."""

import re
import time
from typing import Any

from verbset import wire
from verbset.call import Call, CannotAsk, Question
from verbset.dispatch.loaded import LoadedOp
from verbset.dispatch.signing import Signer
from verbset.errors import ConfirmationRequired, Declined

PLACEHOLDER = re.compile(r"\{([^{}\s]+)\}")

_PURPOSE = "confirmation"
_LONGEST_VALUE = 200


async def confirm(op: LoadedOp, call: Call, args: Any, signer: Signer) -> None:
    if call.confirmation and signer.verify(_PURPOSE, call, call.confirmation, time.time()):
        return

    values = op.args.dump_python(args, mode="json", by_alias=True, warnings=False)
    message = PLACEHOLDER.sub(
        lambda name: _show(values.get(name[1], "")), op.declared.confirm or ""
    )
    form = {"mode": "form", "message": message}
    question = Question(
        "elicitation/create", {**form, "requestedSchema": {"type": "object", "properties": {}}}
    )

    try:
        answers = await call.peer.ask({_PURPOSE: question})
    except CannotAsk:
        error = ConfirmationRequired(message)
        if call.peer.takes_token:
            error.having(confirmation=signer.sign(_PURPOSE, call, True, time.time()))
        raise error from None

    if answers[_PURPOSE].get("action") != "accept":
        raise Declined("The user did not confirm.")


def _show(value: Any) -> str:
    # A value must not break the line and so pass for a different question.
    text = value if isinstance(value, str) and value.isprintable() else wire.dumps(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
