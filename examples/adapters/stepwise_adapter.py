"""Attaches `stepwise`, a library with other names and another start-up call, to the kit.

It only renames and forwards. From this folder:

    pytest --impl=stepwise_adapter --tck-profile=core --tck-known-failures=stepwise_adapter.toml
"""

import stepwise


def _without_options(decorator):
    """Stepwise has no names or explicit orders, so `action(order=1)` is plain `step`."""
    return lambda target=None, **options: decorator(target) if target else decorator


agent = _without_options(stepwise.flow)
decision = _without_options(stepwise.gate)
action = _without_options(stepwise.step)
trigger, outcome, handle_exception = stepwise.on_event, stepwise.finish, stepwise.rescue
post_construct, pre_destroy = stepwise.setup, stepwise.teardown
application_scoped = stepwise.singleton
LLMException, ResolutionException = stepwise.ChatError, stepwise.WiringError
DeploymentException = stepwise.WiringError


def workflow_scoped(cls):
    return cls  # what Stepwise does with any class that is no singleton


class Result(stepwise.Verdict):
    def __init__(self, success, details=None):
        super().__init__(success, details)


class LargeLanguageModel(stepwise.Chat):
    def query(self, prompt, *parameters, result_type=str):
        return self.ask(prompt, *parameters, into=result_type)


class Events(stepwise.App):
    fire = stepwise.App.emit


class Runtime:
    def __init__(self, app, llm):
        self.fire, self.close, self.llm = app.emit, app.stop, llm

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()


def deploy(*components, model=None):
    llm = LargeLanguageModel(lambda messages: model.complete(messages))
    app = Events(llm)
    app.register(*components)
    app.start()
    return Runtime(app, llm)
