"""python with_anthropic_strict.py FOLDER QUESTION

Needs anthropic and $ANTHROPIC_API_KEY. A request's strict schemas may hold 16 unions and 24 optional
parameters in all. So these have no unions, and require each argument whose default the model can write.
"""

import inspect
import sys

from anthropic import Anthropic, beta_tool, transform_schema

from lookonly import Toolkit


def strict_tool(function, schema):
    parameters = inspect.signature(function).parameters.values()
    required = [parameter.name for parameter in parameters if parameter.default is not None]
    return beta_tool(function, input_schema=transform_schema({**schema, "required": required}), strict=True)


folder, question = sys.argv[1:]
with Toolkit(folder) as kit:
    runner = Anthropic().beta.messages.tool_runner(
        model="claude-sonnet-5-6",
        max_tokens=4096,
        tools=list(map(strict_tool, kit.functions(), [tool.parameters for tool in kit.tools])),
        messages=[{"role": "user", "content": question}],
    )
    print(*(block.text for block in runner.until_done().content if block.type == "text"))
