import itertools

from ..plain import Engine
from ..plain.prompts import TOKEN, message
from .registry import fault


@fault("CONV-01")
class HistoryEndsWithPhase(Engine):
    """Starts a new history for each phase."""

    def prepare(self, workflow, call):
        workflow.history = []
        return super().prepare(workflow, call)


@fault("CONV-01")
class HistoryLostAfterFailure(Engine):
    """Forgets the history when a phase fails."""

    def resume(self, workflow, call, error):
        workflow.history = []
        super().resume(workflow, call, error)


@fault("CONV-01")
class RuntimeFacadeHasNoHistory(Engine):
    """Keeps a history only for the facades that it injects, not for `runtime.llm`."""

    def constructor_facade(self, runtime, workflow):
        return self.LargeLanguageModel(runtime)

    def history(self, facade):
        return [] if facade is facade.runtime.llm else super().history(facade)


@fault("CONV-01")
class HistoryOmitsContext(Engine):
    """Sends a context in a system message, and replays only user and assistant messages."""

    def with_context(self, prompt, context):
        return [message("system", context), message("user", prompt)]

    def replay(self, history):
        return [one for one in super().replay(history) if one["role"] != "system"]


@fault("CONV-01")
class HistoryOmitsTypedQueries(Engine):
    """Records only the queries that return text."""

    def record(self, history, query, text):
        if query.result_type is str:
            super().record(history, query, text)


@fault("CONV-01")
class ReplaysOnlyRecentExchanges(Engine):
    """Replays only the last ten messages."""

    def replay(self, history):
        return super().replay(history)[-10:]


@fault("CONV-01")
class KeepsAFewDozenExchanges(Engine):
    """Keeps the history in a ring of 64 exchanges."""

    def record(self, history, query, text):
        super().record(history, query, text)
        del history[:-64]


@fault("CONV-02")
class ApplicationFacadeKeepsHistory(Engine):
    """Gives an application-scoped component a facade with a history of its own."""

    def constructor_facade(self, runtime, workflow):
        facade = self.LargeLanguageModel(runtime)
        if workflow is None:
            facade.own_history = []
        return facade

    def history(self, facade):
        return facade.own_history if hasattr(facade, "own_history") else super().history(facade)


@fault("CONV-02")
class HistorySurvivesFailedWorkflow(Engine):
    """Hands the history of a workflow that failed to the next one."""

    def finish(self, workflow, error):
        if error is not None:
            workflow.runtime.left_over = workflow.history
        super().finish(workflow, error)

    def begin(self, workflow):
        workflow.history = vars(workflow.runtime).pop("left_over", [])
        super().begin(workflow)


@fault("CONV-02")
class FailedWorkflowLeaksAsSystemMessage(Engine):
    """Tells later workflows, in a system message, what a workflow that failed had asked."""

    left_over = ()

    def finish(self, workflow, error):
        if error is not None:
            self.left_over = super().replay(workflow.history)
        super().finish(workflow, error)

    def replay(self, history):
        told = [message("system", one["content"]) for one in self.left_over]
        return [*told, *super().replay(history)]


@fault("CONV-03")
class FollowsLatestWorkflow(Engine):
    """Keeps one stack of workflows for all threads, which a shared facade follows."""

    def start(self, runtime):
        runtime.stack = []

    def enter(self, workflow):
        workflow.runtime.stack.append(workflow)
        return super().enter(workflow)

    def release(self, workflow):
        workflow.runtime.stack.remove(workflow)
        super().release(workflow)

    def history(self, facade):
        latest = facade.runtime.stack[-1:]
        return latest[0].history if latest and not facade.workflow else super().history(facade)


@fault("CONV-04")
class FacadeLosesWorkflowOnOtherThread(Engine):
    """Finds the workflow through a context variable alone."""

    def phase_facade(self, workflow):
        return workflow.runtime.llm


@fault("CONV-04")
class RecordsPromptAndReplyApart(Engine):
    """Records the prompt before asking and the reply after, so that threads come between."""

    def request(self, history, query):
        request = super().request(history, query)
        history.append(query.messages)
        return request

    def record(self, history, query, text):
        history.append([message("assistant", text)])

    def query_failed(self, history, query):
        history.remove(query.messages)


@fault("CONV-04")
class LosesConcurrentExchanges(Engine):
    """Writes back the history that it read before asking."""

    def request(self, history, query):
        vars(query)["seen"] = list(history)
        return super().request(history, query)

    def record(self, history, query, text):
        history[:] = query.seen
        super().record(history, query, text)


@fault("CONV-05")
class KeepsHistoryOutsideWorkflow(Engine):
    """Keeps a history for queries made outside any workflow."""

    def history_outside(self, facade):
        return vars(facade).setdefault("own_history", [])


@fault("CONV-05")
class NeedsWorkflow(Engine):
    """Refuses a query outside a workflow."""

    def history_outside(self, facade):
        raise self.LLMException("no workflow is active")


@fault("CONV-06")
class KeptFacadeKeepsHistory(Engine):
    """Lets a facade send its workflow's history after the end."""

    def phase_facade(self, workflow):
        facade = super().phase_facade(workflow)
        facade.own_history = workflow.history
        return facade

    def history(self, facade):
        return facade.own_history if facade.workflow else super().history(facade)


@fault("CONV-07")
class FillsTokensInHistory(Engine):
    """Fills the tokens of replayed messages with the new query's parameters."""

    def compose(self, prompt, parameters, result_type):
        query = super().compose(prompt, parameters, result_type)
        vars(query)["texts"] = [self.write(one) for one in parameters]
        return query

    def request(self, history, query):
        earlier = self.replay(history)
        if query.texts:
            texts = itertools.cycle(query.texts)
            earlier = [message(one["role"], self.fill(one["content"], texts)) for one in earlier]
        return [dict(one) for one in (*earlier, *query.messages)]


@fault("CONV-07")
class CountsTokensInReplayedReply(Engine):
    """Checks the whole request for unfilled tokens, and so trips on an earlier reply."""

    def replay(self, history):
        earlier = super().replay(history)
        if any(TOKEN in one["content"] for one in earlier if one["role"] == "assistant"):
            raise self.bad_query("a token is left unfilled")
        return earlier


@fault("CONV-08")
class KeepsFailedPrompt(Engine):
    """Leaves the prompt of a failed query in the history."""

    def query_failed(self, history, query):
        history.append(query.messages)


@fault("CONV-08")
class KeepsUnreadableReply(Engine):
    """Records an exchange before it reads the typed reply."""

    def conclude(self, history, query, text):
        self.record(history, query, text)
        return self.read_reply(text, query.result_type)
