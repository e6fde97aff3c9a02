import sys
from unittest import mock

import pytest
from replies import CORPORA, follow, header, joined, labels, needs_corpora, notes, rows, texts
from samples.code import PROSE, html

from lookonly import Toolkit
from lookonly._formats.html import parsing, to_markdown


@pytest.fixture
def without_turbohtml():
    """As on a Mac with an Intel processor. This holds in this process, not in the worker."""
    with mock.patch.dict(sys.modules, turbohtml=None):
        for name in ("tree", "markdown", "grids"):
            sys.modules.pop(f"lookonly._formats.html.{name}", None)
        yield


@pytest.fixture
def page(root):
    (root / "a.html").write_bytes(html("last words"))


def test_read_shows_the_exact_lines_and_offers_markdown(kit, page):
    reply = kit.read("a.html")
    assert texts(reply) == html("last words").decode().splitlines()
    assert 'mode="document"' in header(reply)


def test_headings_are_parts_in_both_modes(kit, page):
    assert rows(kit.outline("a.html")) == [
        ("Carts", "h1 · lines 5-7"),
        ("Paying", "h1 · lines 8-18"),
        ("Refunds", "h2 · lines 14-18"),
        ("table 1", "lines 12-14 · 1 row · Item, Cents"),
    ]
    assert texts(kit.read("a.html", part="Refunds"))[0] == "<h2>Refunds</h2>"
    reply = kit.read("a.html", part="Refunds", mode="document")
    assert texts(reply) == ["## Refunds", "", PROSE[2], "", "last words"]
    assert notes(reply) == ["title: Café rules"]


@pytest.mark.parametrize(
    ("source", "markdown"),
    [
        ("<ol start=3><li>a<ul><li>b</ul></ol>", "3. a\n   - b"),
        ('<a href="x.html" title="x">a <b>b</b></a>', "[a **b**](x.html)"),
        ('<pre><code class="language-py">a\n  b</code></pre>', "```py\na\n  b\n```"),
        ("<p>a_b * x[0] &lt; 2</p><script>no()</script><style>p{}</style>", "a_b * x[0] < 2"),
        ("<p># not a heading</p>", "\\# not a heading"),
        ("10<sup>3</sup> H<sub>2</sub>O 1<sup>st</sup>", "10^3 H_2O 1st"),
        ('<img alt="logo" src="data:image/png;base64,AAAA">', "![logo](data:image/png,…)"),
        ('<h2>Usage<a href="#usage">¶</a></h2>', "## Usage"),
        ('<a href="x"><h3>Card</h3><p>text</p></a>', "### [Card](x)\n\ntext"),
        ('<math><mi>x</mi><annotation encoding="application/x-tex">x^2</annotation></math>', "$x^2$"),
        ("<button>Yes</button><button>No</button>", "Yes No"),
        ('<iframe src="x.html"></iframe>', "[iframe](x.html)"),
        ('<frameset><frame src="x.html"></frameset>', "[frame](x.html)"),
        ('<?xml version="1.0"?><html><head><title/><script src="a"/></head><p>kept</p></html>', "kept"),
        ("<table><tr><td><h1>Mail</h1><table><tr><td>text</table></table>", "# Mail\n\ntext"),
        (
            "<table><tr><th colspan=2>A<th>B<tr><td rowspan=2>1|2<td>x<td>y<tr><td>z<td>w</table>",
            "| A |  | B |\n| --- | --- | --- |\n| 1\\|2 | x | y |\n| 1\\|2 | z | w |",
        ),
    ],
)
def test_conversion_keeps_what_a_reader_needs(without_turbohtml, source, markdown):
    assert to_markdown(source) == parsing.convert(source) == markdown


def test_headings_keep_their_lines_without_turbohtml(without_turbohtml):
    source = html("last words").decode()
    assert parsing.source_headings(source) == [(5, 1, "Carts"), (8, 1, "Paying"), (14, 2, "Refunds")]
    title, lines, headings = parsing.page_as_markdown(source)
    assert title == "Café rules"
    assert [lines[line - 1] for line, _, _ in headings] == ["# Carts", "# Paying", "## Refunds"]
    assert "deep" in parsing.convert("<div><b>" * 200 + "deep")


def test_only_real_headings_count(kit, root):
    (root / "a.html").write_text(
        "<!-- <h1>a</h1> --><script>'<h1>b</h1>'</script><template><h1>c</h1></template><h1></h1>\n"
        "<H2 id=x>Two<br>lines\nhere</H2><h2><img alt=Logo src=a.png></h2><h2>Logo</h2>"
    )
    assert labels(kit.outline("a.html")) == ["Two lines here", "Logo", "Logo#2"]
    assert texts(kit.read("a.html", part="Logo#2", mode="document")) == ["## Logo"]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n"), ("utf-8", "\r")]
)
def test_a_page_reads_the_same_however_it_was_saved(kit, root, page, encoding, newline):
    (root / "b.html").write_bytes(html("last words").decode().replace("\n", newline).encode(encoding))
    assert rows(kit.outline("b.html")) == rows(kit.outline("a.html"))
    assert rows(kit.read("b.html", mode="document")) == rows(kit.read("a.html", mode="document"))


def test_a_page_is_known_without_its_extension(kit, root):
    (root / "index").write_bytes(html("last words"))
    assert labels(kit.outline("index")) == ["Carts", "Paying", "Refunds", "table 1"]


def test_a_page_that_is_all_script_says_so(kit, root):
    (root / "a.html").write_text("<div id=app></div><script>start()</script>")
    assert "no text" in notes(kit.read("a.html", mode="document"))[0]


def test_deep_nesting_loses_no_text():
    assert "deep" in to_markdown("<div><b>" * 5000 + "deep")


@needs_corpora
def test_every_heading_of_a_real_page_reads_in_document_mode():
    kit = Toolkit(CORPORA / "documents" / "markitdown")
    parts = joined(follow(kit, "outline", path="test_wikipedia.html"))
    titles = [title for title, about in parts if about.startswith("h")]
    assert "Board of directors" in titles
    for title in titles:
        assert texts(kit.read("test_wikipedia.html", part=title, mode="document", limit=1))[0].endswith(title)


def test_a_form_shows_what_is_chosen(kit, root):
    (root / "a.html").write_text(
        "<p><input type=radio>no <input type=radio checked>yes <select><option>a<option selected>b</select>"
    )
    assert texts(kit.read("a.html", mode="document")) == ["[ ] no [x] yes a b [selected]"]
