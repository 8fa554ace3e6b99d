"""A right engine that takes the most natural choice wherever the rules leave one.

All behaviour lives in small methods of `Engine`, so that a variant overrides one or two.
"""

from . import public
from .conversation import Conversation
from .decorators import Decorators
from .definitions import Definitions
from .delivery import Delivery
from .deployment import Deployment
from .openai import OpenAI
from .prompts import Prompts
from .replies import Replies
from .resolution import Resolution
from .scopes import Scopes
from .signatures import Signatures
from .validation import Validation
from .workflows import Workflows


class Engine(
    Decorators,
    Signatures,
    Definitions,
    Deployment,
    Resolution,
    Validation,
    Scopes,
    Workflows,
    Delivery,
    Prompts,
    Replies,
    Conversation,
    OpenAI,
):
    """An instance stands where an implementation's module would."""

    __tck_capabilities__ = ("async", "openai")

    Result = public.Result
    Valid = public.Valid
    LargeLanguageModel = public.LargeLanguageModel
    Events = public.Events
    LLMException = public.LLMException
    DeploymentException = public.DeploymentException
    ResolutionException = public.ResolutionException
    ConstraintViolationException = public.ConstraintViolationException

    def error(self, cls, message):
        return cls(message)


binding = Engine()
