"""Source code in every language that has an outline, and the markup formats."""

import base64
import json
from functools import partial
from html import escape
from pathlib import Path

from samples.documents import saved

SOURCES = {
    path.name: path.read_text() for path in sorted(Path(__file__).with_name("sources").glob("[Cc]art.*"))
}

RULES = [
    "A cart holds at most twenty items, and each item is counted once however often it is scanned.",
    "Prices are kept in cents, so that no sum depends on how a machine rounds its fractions.",
    "A discount applies to the price before tax, and two discounts never apply to one item.",
    "A cart that nobody has touched for thirty days is emptied, and its owner is told by mail.",
    "The receipt lists the items in the order in which they were added, with the total last.",
    "An item that is out of stock stays in the cart, but is left out of the total until it returns.",
    "Gift cards are spent before any other means of payment, the oldest of them first.",
    "A refund goes back to the means of payment that was used, within five working days.",
    "Delivery is free above fifty euros, counted after discounts and before gift cards.",
    "Every change to a cart is logged with the time and the till at which it was made.",
    "A cart may be handed to another customer only while it is empty of restricted goods.",
    "Weighed goods are priced to the nearest cent, with half a cent rounded in the buyer's favour.",
]
PROSE = [" ".join(RULES[start : start + 4]) for start in (0, 4, 8)]


def source(name, phrase):
    mark = "#" if name.endswith((".py", ".rb", ".sh")) else "//"
    rules = "".join(f"{mark} {rule}\n" for rule in RULES)
    return f"{SOURCES[name].replace('PHRASE', phrase)}\n{rules}".encode()


def markdown(phrase):
    return (
        f"---\ntitle: Shop\n---\n\n# Carts\n\n{PROSE[0]}\n\n```sh\n# not a heading\n```\n\n"
        f"# Paying\n\n{PROSE[1]}\n\nRefunds\n-------\n\n{PROSE[2]}\n\n- {phrase}\n"
    ).encode()


def rst(phrase):
    return (
        f"=====\nCarts\n=====\n\n{PROSE[0]}\n\n======\nPaying\n======\n\n{PROSE[1]}\n\n"
        f"Refunds\n-------\n\n{PROSE[2]}\n\n.. note:: {phrase}\n"
    ).encode()


def html(phrase):
    return f"""<!DOCTYPE html>
<html lang="en">
<head><meta charset="utf-8"><title>Café rules</title><style>p {{ margin: 0 }}</style></head>
<body>
<h1>Carts</h1>
<p>{PROSE[0]}</p>
<ul><li>Tea &amp; cake</li><li>Crème <a href="menu.html">brûlée</a></li></ul>
<h1>Paying</h1>
<p>{PROSE[1]}</p>
<table>
<tr><th>Item</th><th>Cents</th></tr>
<tr><td>Tea</td><td>250</td></tr>
</table>
<h2>Refunds</h2>
<p>{PROSE[2]}</p>
<p>{escape(phrase)}</p>
</body>
</html>
""".encode()


def png_base64(colour="red"):
    from PIL import Image

    return base64.b64encode(saved(Image.new("RGB", (40, 30), colour), "PNG")).decode()


def code_cell(source, *outputs):
    return {"cell_type": "code", "execution_count": 1, "metadata": {}, "source": source, "outputs": outputs}


def notebook_of(*cells):
    metadata = {"language_info": {"name": "python"}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}, indent=1)


def notebook(phrase):
    plot = {"output_type": "display_data", "data": {"image/png": png_base64(), "text/plain": ["<Figure>"]}}
    return notebook_of(
        {"cell_type": "markdown", "metadata": {}, "source": ["# Carts\n", "\n", PROSE[0]]},
        code_cell(["print(rules)"], {"output_type": "stream", "name": "stdout", "text": [PROSE[1] + "\n"]}),
        code_cell(["sales = load()\n", "sales.plot()"], plot),
        {"cell_type": "markdown", "metadata": {}, "source": f"## Refunds\n\n{PROSE[2]}\n\n{phrase}"},
    ).encode()


SAMPLES = {
    **{name: partial(source, name) for name in SOURCES},
    "shop.md": markdown,
    "shop.rst": rst,
    "shop.html": html,
    "shop.ipynb": notebook,
}
