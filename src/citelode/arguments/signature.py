"""Let a method take a request's declared arguments as its own, so that they are written once."""

import inspect
from collections.abc import Callable, Coroutine, Mapping, Sequence
from typing import Any, Concatenate, ParamSpec, TypeVar

from citelode.arguments.declare import Request
from citelode.errors import UsageError

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
AnyRequest = TypeVar("AnyRequest", bound=Request)


def signature_of(
    request_type: Callable[Parameters, Request],
) -> Callable[
    [Callable[..., Coroutine[Any, Any, Result]]],
    Callable[Concatenate[Any, Parameters], Coroutine[Any, Any, Result]],
]:
    """Show type checkers, editors and `help()` the request's arguments in place of `*positional, **named`.

    The method itself is not changed.
    """

    def decorate(method: Any) -> Any:
        self_parameter = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
        declared = inspect.signature(request_type).parameters.values()
        method.__signature__ = inspect.Signature(
            [self_parameter, *declared], return_annotation=method.__annotations__["return"]
        )
        return method

    return decorate


def request_from(request_type: type[AnyRequest], positional: Sequence[Any], named: Mapping[str, Any]) -> AnyRequest:
    """Check a method's arguments. Only the first may be given without its name."""
    first = request_type.arguments()[0].name
    if len(positional) > 1:
        raise UsageError(f"Only `{first}` can be given without its name.")
    return request_type.of({first: positional[0], **named} if positional else named)
