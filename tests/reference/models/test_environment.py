import pytest

from agentic_ref import model_from_env

NAMES = ("PROVIDER", "MODEL", "BASE_URL", "API_KEY")


@pytest.fixture
def environment(monkeypatch):
    for name in (*(f"AGENTIC_{name}" for name in NAMES), "OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.delenv(name, raising=False)

    def set_variables(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name if name.endswith("_API_KEY") else f"AGENTIC_{name}", value)

    return set_variables


@pytest.mark.parametrize("own_key", ["", "own"])
def test_the_variables_choose_the_model(environment, server, provider, says, own_key):
    environment(PROVIDER=f"{provider.title()}\r", MODEL="small\r", BASE_URL=server.url)
    environment(API_KEY=own_key, OPENAI_API_KEY="openai", ANTHROPIC_API_KEY="anthropic")
    server.will(says("Fine"))
    with model_from_env(extra_body={"seed": 1}) as model:
        assert (model.provider, model.complete([])) == (provider, "Fine")
    (request,) = server.requests
    assert (request.body["model"], request.body["seed"]) == ("small", 1)
    assert request.headers["Authorization"] == f"Bearer {own_key or provider}"


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({}, "AGENTIC_PROVIDER and AGENTIC_MODEL"),
        ({"PROVIDER": "openai", "MODEL": " "}, "set AGENTIC_MODEL"),
        ({"PROVIDER": "ollama", "MODEL": "m"}, "AGENTIC_PROVIDER must be anthropic or openai"),
        ({"PROVIDER": "anthropic", "MODEL": "m"}, "AGENTIC_API_KEY or ANTHROPIC_API_KEY"),
        ({"PROVIDER": "openai", "MODEL": "m", "BASE_URL": "here"}, "AGENTIC_BASE_URL is not"),
        ({"PROVIDER": "openai", "MODEL": "m", "OPENAI_API_KEY": "é"}, "OPENAI_API_KEY holds"),
    ],
)
def test_a_missing_or_bad_setting_is_named(environment, variables, named):
    environment(**variables)
    with pytest.raises(ValueError, match=named):
        model_from_env()
