import textwrap

import pytest


@pytest.fixture
def calls(marked):
    def calls(body, top=""):
        heading = "def ask(llm: LargeLanguageModel, x, y, prompt, other):"
        marked(f"{textwrap.dedent(top)}\n{heading}{textwrap.indent(textwrap.dedent(body), '    ')}")

    return calls


@pytest.mark.parametrize("method", ["query", "aquery", "stream", "astream"])
def test_counts(calls, method):
    calls(f"""
        llm.{method}("a {{}} b {{}}", x)  #! token-count
        llm.{method}("a {{}}")  #! token-count
        llm.{method}(prompt="a {{}}")  #! token-count
        llm.{method}("a", x, y)  #! token-count
        llm.{method}("a {{}} b {{}}", x, y, timeout=3)
        llm.{method}("a", x)
        llm.{method}("{{{{}}}}", x)
        llm.{method}("a {{}} {{}}", *x)
        llm.{method}(*x)
        llm.{method}(prompt, x, y)
        other.{method}("a {{}}")
    """)


def test_prompts_that_are_put_together(calls):
    top = """
        ONE, LIMIT = "a {}", 5
        TWO: Final = textwrap.dedent("{} {}").strip()
        SINGLE = "one {}"
        MOST = 3
        BY_LANGUAGE = {"en": "a {}", "fr": "b {} {}"}
        CHANGING = "{}"
        def change():
            global CHANGING
            CHANGING = "{} {}"
        class Kinds(enum.Enum):
            ONE = "one {}"
        class Prompts:
            SHORT = SINGLE + " more"
    """
    calls(
        """
        llm.query(TWO, x)  #! token-count
        llm.query(TWO + SINGLE, x, y, x)
        llm.query(f"{SINGLE} in {MOST} words {{}}", x)  #! token-count
        llm.query("{{}} in {} words".format(MOST), x)
        llm.query("{} in %d words" % MOST, x, y)  #! token-count
        llm.query(" ".join([SINGLE, "and {}"]), x)  #! token-count
        llm.query(Kinds.ONE.value)  #! token-count
        llm.query(Prompts.SHORT)  #! token-count
        llm.query(SINGLE if y else TWO, x)  #! token-count
        llm.query(BY_LANGUAGE["en"], x)
        llm.query(BY_LANGUAGE[y], x)  #! token-count
        llm.query(CHANGING, x, y)
        llm.query(prompt + " {}", x, y)
        text = SINGLE
        if y:
            text += " or {}"
        llm.query(text, x)  #! token-count
        if y:
            llm.query(text, x, y)
        for _ in y:
            text += "{}"
        ask = llm.query
        ask(SINGLE)  #! token-count
        """,
        top,
    )


def test_tokens_that_are_not_filled_or_are_quoted(calls):
    calls("""
        llm.query("a {x}")  #! unfilled-token
        llm.query("a {order.id}", y)  #! unfilled-token
        llm.query("a {name}", name=x)  #! unfilled-token
        llm.query("a {0} {1}", x, y)  #! unfilled-token token-count
        llm.query("a %s", x)  #! unfilled-token
        llm.query("a {:.2f}", x)  #! unfilled-token
        llm.query("Begin with Dear {name}, and keep {0}: {}", x)
        llm.query('Answer {"ok": true} or {"a": 1}, 100%sure', x)
        llm.query('a "{}"', x)  #! quoted-token
        llm.query("a '{}'", x)  #! quoted-token
        llm.query('a "b" {} "c"', x)
    """)


def test_values_that_are_pasted(calls):
    calls("""
        llm.query(f"a {x}")  #! pasted-value
        llm.query(f"a {x.text} {{}}", y)  #! pasted-value
        llm.query("a " + x + " b")  #! pasted-value
        llm.query("a %s" % x)  #! pasted-value
        llm.query("a {}".format(x))  #! pasted-value
        llm.query(prompt.format(name=x))  #! pasted-value
        text = f"a {x}"
        llm.query(text)  #! pasted-value
        llm.query(f"{prompt} Be brief.")
        llm.query(x + y)
    """)


def test_wherever_the_facade_is_kept(marked):
    marked("""
        Facade = Annotated[LargeLanguageModel, Named("big")]
        class Base:
            PROMPT = "a {}"
            OWN = "a {}"
            def __init__(self, llm: "LargeLanguageModel", db):
                self._llm, self.db = llm, db
        class Child(Base):
            def ask(self, maybe: Facade | None):
                self._llm.query(self.PROMPT)  #! token-count
                self._llm.query(self.OWN)
                self.db.query("{}")
                maybe.query("{}")  #! token-count
        class Grandchild(Child):
            OWN = "none"
        @dataclass
        class Holder:
            llm: LargeLanguageModel
        class Database:
            def query(self, text): ...
        def use(holder: Holder, llm: Database):
            holder.llm.query("{}")  #! token-count
            llm.query("{}")
            with deploy() as runtime:
                runtime.llm.query("{}")  #! token-count
            LargeLanguageModel(None).query("{}")  #! token-count
    """)


def test_aliases_bases_and_constants_across_files_for_any_implementation(marked):
    marked(
        shop__in____init__="from .prompts import RATE as RATING",
        shop__in__prompts='RATE = "Rate {} for {}"',
        shop__in__base="""
            import otherengine as ai
            class Base:
                llm: ai.LargeLanguageModel
                @ai.trigger
                def start(self, event: int): ...
                @ai.decision
                def screen(self) -> bool: ...
        """,
        main="""
            import shop.prompts
            from otherengine import agent as robot
            from shop import RATING, base
            from shop.prompts import *
            @robot
            class Child(base.Base):
                def screen(self):  #! dropped-phase
                    self.llm.query(RATING, 1)  #! token-count
                    self.llm.query(shop.prompts.RATE, 1)  #! token-count
                    self.llm.query(RATE, 1)  #! token-count
                    self.llm.query(RATE, 1, 2)
        """,
    )


def test_another_librarys_names_mean_nothing(marked):
    marked(
        crew="""
            from crewlib import agent
            from weblib import action, deploy
            @agent
            class Crew:
                @action
                def go(self, request): ...
            deploy(Crew)
        """
    )
