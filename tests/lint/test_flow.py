import pytest


def test_a_producer_that_runs_later(marked):
    marked("""
        @agent
        class Wrong(Shop):
            @action
            def pay(self, risk: Risk | None): ...  #! produced-later
            @decision
            def assess(self, llm: LargeLanguageModel) -> Result:
                risk = llm.query("Rate it", result_type=Risk)
                return Result(True, risk)
        @agent
        class Right(Shop):
            @action(order=2)
            def pay(self, risk: Risk): ...
            @action(order=-1)
            def assess(self):
                return Risk()
        @agent
        class NotKnown(Shop):
            @action
            def first(self, order: Order):
                return order.anything()
            @action
            def pay(self, risk: Risk): ...
            @action
            def assess(self) -> Risk: ...
    """)


def test_what_nothing_supplies_and_what_may_be_a_bean(marked):
    marked("""
        class Ledger: ...
        class Fake(Ledger): ...
        @agent
        class Maker(Shop):
            @action
            def make(self) -> Receipt: ...
        @agent
        class NotDeployedHere(Shop):
            @action
            def a(self, ledger: Ledger, order: Order, events: Events, maybe: Receipt | None): ...
            @action
            def b(self, receipt: Receipt): ...  #! never-produced
            @action
            def c(self, amount: int): ...  #! never-produced
            @action(when=Risk)
            def d(self): ...  #! dead-condition
            @action(when=Order)
            def e(self): ...
        @agent
        class Deployed(Shop):
            @action
            def a(self, ledger: Ledger): ...
            @action
            def b(self, risk: Risk): ...  #! never-produced
        deploy(Deployed, Fake())
    """)


def test_types_do_not_route(marked):
    marked("""
        @agent
        class Routes(Shop):
            @decision
            def route(self) -> Risk | Receipt | None: ...
            @action
            def a(self, risk: Risk): ...  #! not-always-produced
            @action(when=Risk)
            def b(self, risk: Risk) -> int: ...
            @action
            def c(self, risk: Risk | None, either: Risk | Receipt): ...
            @outcome
            def d(self, count: int): ...  #! not-always-produced
    """)


def test_the_event_hides_a_result_of_its_class(marked):
    marked("""
        @agent
        class Cleans(Shop):
            @action
            def keep(self, order: Order) -> Order:
                return order
            @action
            def clean(self, order: Order) -> Order:  #! hidden-result
                return Order()
            @action
            def use(self, order: Order): ...
    """)


GATE = """
    class Down(Exception): ...
    class Declined(Exception): ...
    class Service(Protocol):
        def check(self) -> bool: ...
    class Real:
        def check(self):
            raise Down
    def fail(error) -> NoReturn: ...
    @agent
    class Gate(Shop):
        @decision
        def screen(self, llm: LargeLanguageModel, service: Service) -> Risk | None:
            {decision}
        @action
        def pay(self, {needs}):
            {action}
        @handle_exception
        def mend(self, error: {error}):  {mark}
            {handler}
"""
USUAL = {
    "decision": "return llm.query('Rate', result_type=Risk)",
    "needs": "order: Order",
    "action": "raise Declined",
    "error": "LLMException",
    "handler": "print(error)",
}
CAUGHT = "try: return service.check()\n            except Down: return None"


@pytest.mark.parametrize(
    ("is_open", "changes"),
    [
        (True, {}),
        (True, {"error": "Exception", "decision": "return Risk()"}),
        (True, {"error": "Down", "decision": "return service.check() and Risk()"}),
        (True, {"handler": "if error.retryable: raise error"}),
        (False, {"handler": "raise error"}),
        (False, {"handler": "fail(error)"}),
        (False, {"handler": "if not self.paid: raise error"}),
        (False, {"handler": "self.held = True", "action": "self.held or print('paid')"}),
        (False, {"error": "Declined"}),
        (False, {"error": "Down", "decision": CAUGHT}),
        (False, {"decision": "return Risk()"}),
        (True, {"needs": "risk: Risk"}),
        (False, {"needs": "risk: Risk", "error": "Exception"}),
        (False, {"needs": "risk: Risk | None"}),
    ],
)
def test_a_handler_that_lets_a_failed_decision_pass(marked, is_open, changes):
    marked(GATE.format(**USUAL | changes, mark="#! open-gate" * is_open))


def test_results_that_do_not_mean_what_they_seem(marked):
    marked("""
        @agent
        class Sample(Shop):
            @decision
            def forgets(self, order: Order) -> bool:  #! silent-stop
                if order.is_small:
                    return True
            @decision
            def means_it(self, order: Order) -> Risk | None:
                if order.is_small:
                    return Risk()
            @decision
            def covers(self, order: Order) -> bool:
                try:
                    with order:
                        return order.is_small
                except OSError:
                    return 0  #! no-stop
            @action
            def refuses(self):  #! no-stop
                return Result(False)
            @handle_exception
            def undo(self, error: KeyboardInterrupt):  #! dead-handler
                raise error
    """)


def test_a_workflows_value_on_a_shared_agent(marked):
    body = """
        class Till(Shop):
            @action
            def note(self, order: Order):
                self.count = self.count + order.count
                self.amount = order.amount  {mark}
                with self.lock:
                    self.last = order
            @action
            def charge(self):
                print(self.amount, self.count, self.last)
    """
    marked("\n        @agent\n        @application_scoped" + body.format(mark="#! shared-state"))
    marked("\n        @agent" + body.format(mark=""))


def test_a_fake_beside_the_real_bean(marked):
    marked("""
        class Fake(Risk): ...
        @agent
        class Payer(Shop):
            @action
            def pay(self, risk: Risk): ...
        deploy(Payer, Risk, Fake())  #! unused-bean
        deploy(Payer, Fake())
    """)


def test_a_transaction_that_is_open_through_a_nested_workflow(marked):
    marked("""
        from collections.abc import Iterator
        from sqlite3 import Connection
        @provides
        def transaction() -> Iterator[Connection]: ...
        @agent
        class Inner:
            @trigger
            def write(self, receipt: Receipt, books: Connection): ...
        @agent
        class Outer(Shop):
            @action
            def before(self, events: Events):
                events.fire(Receipt())
            @action
            def write(self, books: Connection, events: Events):
                events.fire(Risk())
                events.fire(Receipt())  #! nested-transaction
        deploy(Inner, Outer, transaction)
    """)


def test_slips_in_what_a_phase_returns(marked):
    marked("""
        @agent
        class Sample(Shop):
            def refer(self) -> Result:
                return Result(False)
            async def tell(self): ...
            @decision
            def screen(self, order: Order) -> Result:
                if order.is_odd:
                    self.refer()  #! no-stop
                return self.refer() if order.is_large else Result(True)
            @action
            def guard(self, order: Order):  #! no-stop
                return False
            @action
            async def rate(self, llm: LargeLanguageModel) -> Risk:
                self.tell()  #! not-awaited
                llm.aquery("Note it")  #! not-awaited
                await self.tell()
                if llm.aquery("Is it high?", result_type=bool):  #! not-awaited
                    return await asyncio.gather(llm.aquery("Why?"))
                return Risk  #! class-returned
            @decision
            def ask(self, llm: LargeLanguageModel) -> bool:
                return llm.query("Is it safe?")  #! no-stop
            @decision
            def pick(self, order: Order):
                return Receipt if order.is_odd else []  #! class-returned no-stop
        @agent
        class UsesIt(Shop):
            @action
            def guard(self, order: Order):
                return False
            @outcome
            def end(self, passed: bool): ...
    """)


def test_a_result_that_is_missing_after_a_handled_failure(marked):
    source = """
        @agent
        class Sample(Shop):
            @action
            def explain(self, llm: LargeLanguageModel) -> str:
                return llm.query("Explain")
            @outcome
            def tell(self, text: str{}): ...  {}
            @handle_exception
            def mend(self, error: LLMException):
                {}
    """
    marked(source.format("", "#! not-always-produced", "print(error)"))
    marked(source.format(" = ''", "", "print(error)"))
    marked(source.format("", "", "raise error"))
