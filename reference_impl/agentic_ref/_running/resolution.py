"""Where each argument comes from (RES): the event, the state, then what `deploy` chose."""

from collections.abc import Sequence

from agentic_ref._planning.plan import Bean, Default, Parameter
from agentic_ref._running.scopes import WorkflowScope
from agentic_ref._running.state import State


async def resolve(
    parameters: Sequence[Parameter], state: State, scope: WorkflowScope
) -> list[object]:
    """The agent's instance, then an argument for each parameter."""
    arguments, values = [state.instance], state.values
    for parameter in parameters:  # each alone (RES-08)
        if parameter.wanted in values:
            argument = values[parameter.wanted]
        elif type(parameter.supply) is Default:  # which is not validated
            arguments.append(parameter.supply.value)
            continue
        elif type(parameter.supply) is Bean:
            argument = await scope.instance_of(parameter.supply)
        else:
            argument = scope.supplied(parameter.supply)
        if parameter.validate is not None:
            parameter.validate(argument)
        arguments.append(argument)  # the very object (VAL-03)
    return arguments
