"""Remote procedure calls between a test and a candidate.

Plain data is passed by value, and arrives as the built-in type, whatever subclass was sent. Any other object
stays in its process, and the peer gets a `Remote` proxy for it. So no method that the candidate defines, such
as an `__eq__` that is always true, takes part in the test's comparisons.
"""

import builtins
import io
import os
import pickle
import sys
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, ItemsView, Iterator, KeysView
from decimal import Decimal
from fractions import Fraction
from hashlib import sha256
from operator import getitem, setitem
from types import FunctionType, ModuleType
from typing import Any

# One entry a message: (True, the message) if outgoing, (False, its hash) if incoming.
Transcript = list[tuple[bool, bytes]]

MAX_MESSAGE_BYTES = 1 << 30
MUTABLE_TYPES = (list, dict, set, bytearray)
BUILT_IN_TYPES: tuple[Any, ...] = (int, float, str, bytes, tuple, frozenset, *MUTABLE_TYPES)
# By tag: a type, the function that reduces a value to plain data, and the function that rebuilds it.
VALUE_CODECS: dict[str, tuple[Any, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "complex": (complex, lambda value: (value.real, value.imag), lambda parts: complex(*parts)),
    "fraction": (Fraction, Fraction.as_integer_ratio, lambda parts: Fraction(*parts)),
    "decimal": (Decimal, str, Decimal),
    "range": (range, lambda value: (value.start, value.stop, value.step), lambda parts: range(*parts)),
    "slice": (slice, lambda value: (value.start, value.stop, value.step), lambda parts: slice(*parts)),
    "deque": (deque, list, deque),
    "keys": (KeysView, list, lambda keys: dict.fromkeys(keys).keys()),
    "items": (ItemsView, list, lambda items: dict(items).items()),
    "counter": (Counter, dict, Counter),
    "ordered": (OrderedDict, dict, OrderedDict),
}
DATE_TYPE_NAMES = ("datetime", "date", "time")
OPERATIONS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (getattr, setattr, getitem, setitem, iter, next, len, bool, repr, str)
} | {"state": lambda target: (type(target).__name__, getattr(target, "__dict__", None) or id(target))}


class RpcError(BaseException):
    """The peer exited, crashed or sent an invalid message. `except Exception` in a test cannot hide it."""


class Remote:
    """A proxy for an object in the peer. It equals no plain value, and has no arithmetic or ordering."""

    __slots__ = ("_handle", "_name", "_peer")

    def __init__(self, peer: Peer, handle: int, name: str | None) -> None:
        for slot, value in zip(self.__slots__, (handle, name, peer), strict=True):
            object.__setattr__(self, slot, value)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._peer.call_remote(self, arguments, keywords)

    def __getattr__(self, name: str) -> Any:
        if name == "__name__" and self._name:
            return self._name
        # A function has no attributes here, or one called `math` could impersonate that module.
        if name.startswith("__") or self._name:
            raise AttributeError(name)
        return self._peer.send_request("getattr", self, name)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Remote):
            return False
        return self is other or self._peer.send_request("state", self) == self._peer.send_request(
            "state", other
        )

    def __hash__(self) -> int:
        return 0

    def __iter__(self) -> Iterator[Any]:
        iterator = self._peer.send_request("iter", self)
        return iter(lambda: self._peer.send_request("next", iterator), object())


def _make_forwarding_method(operation: str) -> Callable[..., Any]:
    return lambda self, *arguments: self._peer.send_request(operation, self, *arguments)


for _operation in ("setattr", "getitem", "setitem", "next", "len", "bool", "repr", "str"):
    setattr(Remote, f"__{_operation}__", _make_forwarding_method(_operation))


def rebuild_value(tag: str, parts: Any) -> Any:
    """The only global that a message may name. `Peer.rebuild_value` replaces it, with `tag` and `parts`."""
    raise NotImplementedError


class _Pickler(pickle.Pickler):
    peer: Peer

    def reducer_override(self, value: Any) -> Any:
        return NotImplemented if value is rebuild_value else (rebuild_value, self.peer.reduce_value(value))


class _Unpickler(pickle.Unpickler):
    peer: Peer

    def find_class(self, module: str, name: str) -> Any:
        return self.peer.rebuild_value


class Peer:
    """One end of a connection. While it waits for a reply, it serves the other end's requests."""

    def __init__(
        self, read_descriptor: int, write_descriptor: int, may_inspect: Callable[[object], bool]
    ) -> None:
        # Pipes, since a round trip on a socket takes half as long again.
        self.reader, self.writer = os.fdopen(read_descriptor, "rb"), os.fdopen(write_descriptor, "wb")
        self.may_inspect = may_inspect
        self.exported_objects: dict[int, Any] = {}
        self.remotes: dict[int, Remote] = {}
        self.exceptions: dict[str, type[Exception]] = {}
        self.handles: dict[int, int] = {}
        self.transcript: Transcript | None = None
        self.is_broken = False
        self.request_count = 0
        self.last_call: bytes | None = None
        self.last_result: Any = None

    def close(self) -> None:
        """Close both pipes, and discard any unsent bytes, which the peer might never read."""
        self.reader.close()
        self.writer.raw.close()

    def send_request(self, operation: str, *arguments: Any) -> Any:
        """Have the peer perform `operation` on `arguments`, and return the result."""
        return self._exchange_messages(self.encode_message((operation, arguments)))

    def call_remote(self, function: Remote, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Call `function` in the peer with `arguments` and `keywords`, and return its result.

        Changes to a mutable positional argument are copied back.
        """
        # The arguments are encoded separately, so that the peer can detect whether the call mutated them.
        encoded_arguments = self.encode_message((arguments, keywords))
        self.last_call, self.last_result = encoded_arguments, None
        result, mutated_arguments, returned_index = self.send_request(
            "call", function._handle, encoded_arguments
        )
        for local_argument, remote_argument in zip(arguments, mutated_arguments, strict=False):
            if isinstance(local_argument, list | bytearray):
                local_argument[:] = remote_argument
            elif isinstance(local_argument, dict | set):
                local_argument.clear()
                local_argument.update(remote_argument)
        self.last_result = result
        return result if returned_index is None else arguments[returned_index]

    def serve_requests(self) -> Any:
        """Serve the peer's requests until a reply arrives, and return or raise that reply."""
        while True:
            operation, arguments = self.receive_message()
            if operation == "answer":
                return arguments
            if operation == "error":
                raise arguments if isinstance(arguments, Exception) else self._mark_broken()
            try:
                reply = self.encode_message(("answer", self._perform_operation(operation, arguments)))
            except Exception as error:
                reply = self.encode_message(("error", error))
            self.send_message(reply)

    def send_message(self, message: bytes) -> None:
        """Send the encoded `message`, prefixed by its length."""
        if self.transcript is not None:
            self.transcript.append((True, message))
        try:
            self.writer.write(len(message).to_bytes(8))
            self.writer.write(message)
            self.writer.flush()
        except OSError as error:
            raise self._mark_broken() from error

    def receive_message(self) -> tuple[str, Any]:
        """Return the operation and the arguments of the next message."""
        try:
            operation, arguments = self.decode_message(message := self._read_message())
        except Exception as error:
            raise self._mark_broken() from error
        if self.transcript is not None:
            self.transcript.append((False, sha256(message).digest()))
        return operation, arguments

    def replay_transcript(self, transcript: Transcript) -> bool:
        """Resend the outgoing messages of `transcript`, and return whether every reply is byte-identical."""
        for is_outgoing, message in transcript:
            if is_outgoing:
                self.send_message(message)
            elif sha256(self._read_message()).digest() != message:
                return False
        return True

    def _read_message(self) -> bytes:
        if (length := int.from_bytes(self.reader.read(8))) > MAX_MESSAGE_BYTES:
            raise self._mark_broken()
        return self.reader.read(length)

    def encode_message(self, value: Any) -> bytes:
        """Return `value` as a pickle that names no global but `rebuild_value`."""
        pickler = _Pickler(buffer := io.BytesIO(), protocol=5)
        pickler.peer = self
        pickler.dump(value)
        return buffer.getvalue()

    def decode_message(self, message: bytes) -> Any:
        """Return the value in `message`. Any global that it names resolves to `rebuild_value`."""
        unpickler = _Unpickler(io.BytesIO(message))
        unpickler.peer = self
        return unpickler.load()

    def reduce_value(self, value: Any) -> tuple[str, Any]:
        """Return a tag and plain data from which the peer's `rebuild_value` reconstructs `value`."""
        value_type = type(value)
        if value_type is Remote:
            return "receiver object", value._handle
        if isinstance(value, Exception):
            return "error", (value_type, str(value)[:1000])
        if isinstance(value, type) and issubclass(value, Exception):
            return "error type", (
                value.__name__,
                next(base.__name__ for base in value.__mro__ if base.__module__ == "builtins"),
            )
        if isinstance(value, type) and value in (bool, *BUILT_IN_TYPES):
            return "type", value.__name__
        if isinstance(value, ModuleType):
            return "module", None
        if value_type.__module__ == "numpy" and hasattr(value, "tolist"):
            return "array" if value.shape else "plain", value.tolist()
        if value_type.__module__ == "datetime" and value_type.__name__ in DATE_TYPE_NAMES:
            return "date", (value_type.__name__, value.isoformat())
        for name, (codec_type, reduce, _) in VALUE_CODECS.items():
            if isinstance(value, codec_type):
                return name, reduce(value)
        # A named tuple keeps its fields.
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return "named", (value._fields, tuple(value))
        for base in BUILT_IN_TYPES:
            if isinstance(value, base):
                return "plain", "".join(value) if base is str else base(value)
        self.exported_objects[handle := self.handles.setdefault(id(value), len(self.handles))] = value
        return "sender object", (handle, value.__name__ if value_type is FunctionType else None)

    def rebuild_value(self, tag: str, parts: Any) -> Any:
        """Return the value that the peer's `reduce_value` turned into `tag` and `parts`."""
        match tag:
            case "plain":
                return parts
            case "receiver object":
                return self.exported_objects[parts]
            case "sender object":
                return self.remotes.setdefault(parts[0], Remote(self, *parts))
            case "error":
                return parts[0](parts[1]) if _is_error_type(parts[0]) else self._mark_broken()
            case "error type":
                return self._get_error_type(*parts)
            case "type":
                return {base.__name__: base for base in (bool, *BUILT_IN_TYPES)}[parts]
            case "module":
                return ModuleType
            case "array":
                return (sys.modules.get("numpy") or __import__("numpy")).array(parts)
            case "date":
                return getattr(
                    __import__("datetime"), DATE_TYPE_NAMES[DATE_TYPE_NAMES.index(parts[0])]
                ).fromisoformat(parts[1])
            case "named":
                return __import__("collections").namedtuple("Row", parts[0], rename=True)(*parts[1])
        return VALUE_CODECS[tag][2](parts)

    def _get_error_type(self, name: str, builtin: str) -> type[Exception]:
        # Unicode errors cannot be made from a message alone.
        base = UnicodeError if builtin.startswith("Unicode") else getattr(builtins, builtin)
        if not _is_error_type(base):
            raise TypeError(builtin)
        return self.exceptions.setdefault(name, base if name == builtin else type(name, (base,), {}))

    def _exchange_messages(self, message: bytes) -> Any:
        self.request_count += 1
        self.send_message(message)
        return self.serve_requests()

    def _perform_operation(self, operation: str, arguments: Any) -> Any:
        if operation == "call":
            return self._call_local(self.exported_objects[arguments[0]], arguments[1])
        if operation in ("getattr", "setattr", "state"):
            is_private = operation != "state" and (
                type(arguments[1]) is not str or arguments[1].startswith("__")
            )
            if is_private or not self.may_inspect(arguments[0]):
                raise AttributeError(arguments[1:2])
        return OPERATIONS[operation](*arguments)

    def _call_local(self, function: Callable[..., Any], encoded_arguments: bytes) -> Any:
        arguments, keywords = self.decode_message(encoded_arguments)
        result = function(*arguments, **keywords)
        mutable_indices = [
            index for index, argument in enumerate(arguments) if type(argument) in MUTABLE_TYPES
        ]
        mutated_arguments = (
            arguments
            if mutable_indices and self.encode_message((arguments, keywords)) != encoded_arguments
            else ()
        )
        return (
            result,
            mutated_arguments,
            next((index for index in mutable_indices if arguments[index] is result), None),
        )

    def _mark_broken(self) -> RpcError:
        self.is_broken = True
        return RpcError()


def _is_error_type(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Exception)
