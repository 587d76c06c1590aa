"""An op's declaration, with the parts that are worth building only once it is called."""

import json
from functools import cached_property
from inspect import isasyncgenfunction, iscoroutinefunction
from typing import Any

from pydantic import TypeAdapter

from verbset.declarations import Application, Op, module_name
from verbset.fields import adapter
from verbset.package import resolve


class LoadedOp:
    def __init__(self, app: Application, declared: Op) -> None:
        self.app = app
        self.declared = declared
        self.guard = None if declared.guard is None else resolve(declared.guard)

    @cached_property
    def handler(self) -> Any:
        return resolve(self.declared.handler)

    @cached_property
    def is_async(self) -> bool:
        return iscoroutinefunction(self.handler) or isasyncgenfunction(self.handler)

    @cached_property
    def args(self) -> TypeAdapter[Any]:
        return adapter(self.declared.args)

    @cached_property
    def returns(self) -> TypeAdapter[Any]:
        return adapter(self.declared.returns)

    @cached_property
    def schema(self) -> Any:
        """The published schema of the arguments, which leaves out those of narrower reach."""
        return json.loads(self.app.read(f"schemas/{module_name(self.declared.name)}.input.json"))
