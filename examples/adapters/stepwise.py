"""Stepwise: event-driven flows for language-model apps.

A small library, written for this example in a style of its own. It knows nothing of the rules.

    app = App(Chat(complete))
    app.register(Refunds, Ledger())
    app.start()
    app.emit(RefundRequest(order="A-17"))
"""

import inspect
import threading
import typing
from contextlib import closing
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json


class ChatError(Exception): ...


class WiringError(Exception): ...


@dataclass(frozen=True)
class Verdict:
    """What a gate returns to pass a value on."""

    ok: bool
    value: object = None


def _marker(role):
    def mark(method):
        method._role = role
        return method

    return mark


def flow(cls):
    cls._flow = True
    return cls


def singleton(cls):
    cls._singleton = True
    return cls


on_event, gate, step, finish = map(_marker, ("on_event", "gate", "step", "finish"))
rescue, setup, teardown = map(_marker, ("rescue", "setup", "teardown"))


def _methods(cls, *roles):
    members = {name: it for base in reversed(cls.__mro__) for name, it in vars(base).items()}
    return [it for it in members.values() if getattr(it, "_role", None) in roles]


def _parameters(function):
    """Each one after `self`, with its type."""
    hints = typing.get_type_hints(function)
    parameters = list(inspect.signature(function).parameters.values())[1:]
    return [
        (parameter, hints[parameter.name]) for parameter in parameters if parameter.name in hints
    ]


def _subject(method):
    """The type of event or error that it is for."""
    return _parameters(method)[0][1]


class Chat:
    def __init__(self, backend):
        self.backend = backend

    def ask(self, template, *values, into=str):
        """Fills each `{}` with a value's JSON, and reads the reply into a type."""
        if not isinstance(template, str) or into is None:
            raise ValueError("ask() takes a text, and a type to read the reply into")
        if len(values) == 1 and "{}" not in template:
            template += "\n\n{}"  # an attachment
        first, *rest = template.split("{}")
        pairs = zip(values, rest, strict=True)
        prompt = first + "".join(to_json(value).decode() + text for value, text in pairs)
        try:
            reply = self.backend([{"role": "user", "content": prompt}])
        except Exception as error:
            raise ChatError(f"the backend failed: {error}") from error
        try:
            return reply if into is str else TypeAdapter(into).validate_json(reply)
        except ValidationError as error:
            raise ChatError(f"unreadable reply: {error}") from error


class Container:
    """Makes each class once, and wires arguments by type."""

    def __init__(self, app):
        self._app, self._made, self._lock = app, {}, threading.RLock()

    def get(self, cls):
        if "_singleton" in vars(cls) and self is not self._app.singletons:
            return self._app.singletons.get(cls)
        with self._lock:
            if cls not in self._made:
                instance = cls(**self.arguments(cls.__init__, []))
                for method in _methods(cls, "setup"):
                    method(instance)
                self._made[cls] = instance
            return self._made[cls]

    def arguments(self, function, values):
        found = {}
        for parameter, kind in _parameters(function):
            if ready := [it for it in (*values, self._app.chat) if isinstance(it, kind)]:
                found[parameter.name] = ready[0]
            elif (service := self._app.service_for(kind)) is not None:
                found[parameter.name] = self.get(service) if isinstance(service, type) else service
            elif parameter.default is not parameter.empty:
                found[parameter.name] = parameter.default
            elif isinstance(None, kind):
                found[parameter.name] = None
            else:
                raise WiringError(f"nothing to pass as {parameter} to {function.__qualname__}")
        return found

    def close(self):
        while self._made:
            cls, instance = self._made.popitem()
            for method in _methods(cls, "teardown"):
                method(instance)


class App:
    def __init__(self, chat):
        self.chat, self.singletons, self._components = chat, Container(self), [self]

    def register(self, *components):
        """Flows and services, each a class or a ready object."""
        self._components += components

    def service_for(self, kind):
        offers = [(it if isinstance(it, type) else type(it), it) for it in self._components]
        exact = [it for cls, it in offers if cls in (kind, *typing.get_args(kind))]
        fitting = exact or [it for cls, it in offers if issubclass(cls, kind)]
        if len(fitting) > 1:
            raise WiringError(f"several services are a {kind}")
        return fitting[0] if fitting else None

    def start(self):
        flows = [it for it in self._components if getattr(it, "_flow", False)]
        self._routes = [(cls, entry) for cls in flows for entry in _methods(cls, "on_event")]

    def stop(self):
        self.singletons.close()

    def emit(self, event):
        for cls, entry in self._routes:
            if isinstance(event, _subject(entry)):
                with closing(Container(self)) as container:
                    self._run(container.get(cls), entry, container, [event])

    def _run(self, instance, entry, container, values):
        """`values` has the event, then the results, newest first."""
        cls = type(instance)
        for method in (entry, *_methods(cls, "gate", "step"), *_methods(cls, "finish")):
            try:
                result = method(instance, **container.arguments(method, values))
            except Exception as error:
                by_class = {_subject(it): it for it in _methods(cls, "rescue")}
                rescuers = [by_class[base] for base in type(error).__mro__ if base in by_class]
                if not rescuers:
                    raise
                rescuers[0](instance, **container.arguments(rescuers[0], [error, *values]))
                continue
            if method._role == "gate":
                verdict = result if isinstance(result, Verdict) else Verdict(bool(result), result)
                if not verdict.ok:
                    return
                result = verdict.value
            if result is not None:
                values.insert(1, result)
