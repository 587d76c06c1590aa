"""An op with `confirm` does not start until someone has said yes."""

import json
import re
import time
from typing import Any

from verbset import wire
from verbset.call import Call, CannotAsk
from verbset.dispatch.asking import elicit
from verbset.dispatch.loaded import LoadedOp
from verbset.dispatch.signing import Signer
from verbset.errors import ConfirmationRequired

PLACEHOLDER = re.compile(r"\{([^{}\s]+)\}")

CONFIRMATION = "verbset_confirmation"
"""The key of the question, and the purpose of the token."""

_LONGEST_VALUE = 200


async def confirm(op: LoadedOp, call: Call, args: Any, signer: Signer) -> None:
    if call.confirmation and signer.verify(CONFIRMATION, call, call.confirmation, time.time()):
        return

    values = op.args.dump_python(args, mode="json", by_alias=True, warnings=False)
    template = op.declared.confirm or ""
    message = PLACEHOLDER.sub(lambda name: _show(values.get(name[1], "")), template)

    try:
        await elicit(call, CONFIRMATION, message, {"type": "object", "properties": {}})
    except CannotAsk:
        error = ConfirmationRequired(message)
        if call.peer.takes_token:
            error.having(confirmation=signer.sign(CONFIRMATION, call, True, time.time()))
        raise error from None


def _show(value: Any) -> str:
    text = value if isinstance(value, str) else wire.dumps(value)
    # A value must not break or reverse the line, and so pass for a different question.
    if not text.isprintable():
        text = json.dumps(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
