"""The decorators only leave marks, which `deploy` reads."""

MARKS = "__plain_marks__"


class Decorators:
    def mark(self, target, kind, value=None):
        # A new tuple each time, since functools.wraps shares the old one with the wrapped function.
        setattr(target, MARKS, (*self.marks(target), (kind, value)))
        return target

    def marks(self, target):
        """The target's own marks: a class inherits none."""
        return getattr(target, "__dict__", {}).get(MARKS, ())

    def has_mark(self, target, kind):
        return any(marked == kind for marked, _ in self.marks(target))

    def mark_value(self, target, kind):
        return dict(self.marks(target)).get(kind)

    def mark_now_or_later(self, target, kind, value):
        if target is None:
            return lambda later: self.mark(later, kind, value)
        return self.mark(target, kind, value)

    def agent(self, cls=None, /, *, name=None, description=""):
        return self.mark_now_or_later(cls, "agent", (name, description))

    def workflow_scoped(self, cls):
        return self.mark(cls, "workflow")

    def application_scoped(self, cls):
        return self.mark(cls, "application")

    def trigger(self, method):
        return self.mark(method, "trigger")

    def decision(self, method=None, /, *, order=None):
        return self.mark_now_or_later(method, "decision", order)

    def action(self, method=None, /, *, order=None):
        return self.mark_now_or_later(method, "action", order)

    def priority(self, number):
        return self.mark_now_or_later(None, "priority", number)

    def outcome(self, method):
        return self.mark(method, "outcome")

    def handle_exception(self, method):
        return self.mark(method, "handler")

    def observes(self, method):
        return self.mark(method, "observer")

    def post_construct(self, method):
        return self.mark(method, "post_construct")

    def pre_destroy(self, method):
        return self.mark(method, "pre_destroy")
