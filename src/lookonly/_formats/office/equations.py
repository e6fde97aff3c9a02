"""Equations as LaTeX, from Office's markup (OMML) or from MathML. Signs stay as the characters they are."""

from xml.etree.ElementTree import Element

from lookonly._formats.office.package import attribute
from lookonly._views.markup import one_line

_OFFICE = {
    "f": "\\frac{{{num}}}{{{den}}}",
    "sSup": "{e}^{{{sup}}}",
    "sSub": "{e}_{{{sub}}}",
    "sSubSup": "{e}_{{{sub}}}^{{{sup}}}",
    "sPre": "{{}}_{{{sub}}}^{{{sup}}}{e}",
    "rad": "\\sqrt[{deg}]{{{e}}}",
    "func": "{fName}{{{e}}}",
    "limLow": "{e}_{{{lim}}}",
    "limUpp": "{e}^{{{lim}}}",
    "borderBox": "\\boxed{{{e}}}",
    "nary": "{sign}_{{{sub}}}^{{{sup}}}{{{e}}}",
}
_MATHML = {
    "mfrac": "\\frac{{{}}}{{{}}}",
    "mroot": "\\sqrt[{1}]{{{0}}}",
    **dict.fromkeys(("msup", "mover"), "{}^{{{}}}"),
    **dict.fromkeys(("msub", "munder"), "{}_{{{}}}"),
    **dict.fromkeys(("msubsup", "munderover"), "{}_{{{}}}^{{{}}}"),
}
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u0307": "dot"}
_ACCENTS |= {"\u0308": "ddot", "\u20d7": "vec", "⏟": "underbrace", "⏞": "overbrace"}
_BRACES = str.maketrans({"{": "\\{", "}": "\\}"})


def latex_of(equation: Element) -> str:
    text = _mathml(equation) if equation.tag == "math" else _office(equation)
    text = text.replace("\u2061", " ")  # the unseen sign between a function and its argument
    return one_line(text.replace("_{}", "").replace("^{}", "").replace("\\sqrt[]", "\\sqrt"))


def _office(element: Element) -> str:
    tag = element.tag
    if tag in ("t", "delText"):
        return (element.text or "").translate(_BRACES)
    parts = [(child.tag, _office(child)) for child in element if not child.tag.endswith("Pr")]
    texts = [text for _, text in parts]
    text = "".join(texts)

    def setting(name: str, default: str) -> str:
        found = element.find(f"{tag}Pr/{name}")
        return default if found is None else attribute(found, "val").translate(_BRACES)

    if tag in _OFFICE:
        named = dict.fromkeys(("e", "num", "den", "sub", "sup", "deg", "fName", "lim"), "") | dict(parts)
        if tag == "f" and setting("type", "") == "noBar":
            return f"{{{named['num']} \\atop {named['den']}}}"
        if tag.startswith("sS") and len(named["e"]) > 1:
            named["e"] = f"{{{named['e']}}}"
        return _OFFICE[tag].format_map(named | {"sign": setting("chr", "") or "∫"})
    match tag:
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(texts) + setting("endChr", ")")
        case "acc" | "groupChr":
            sign = setting("chr", "\u0302" if tag == "acc" else "⏟")
            return f"\\{_ACCENTS[sign]}{{{text}}}" if sign in _ACCENTS else f"\\overset{{{sign}}}{{{text}}}"
        case "bar":
            return f"\\{'over' if setting('pos', '') == 'top' else 'under'}line{{{text}}}"
        case "mr":
            return " & ".join(texts)
        case "m" if element.find("mr") is not None:
            return _matrix(texts)
        case "eqArr" | "oMathPara":
            return " \\\\ ".join(filter(None, texts))
        case "del" | "ins" if text:
            return f"[{'deleted' if tag == 'del' else 'inserted'}: {text}]"
    return text


def _mathml(element: Element) -> str:
    texts = [_mathml(child) for child in element if not child.tag.startswith("annotation")]
    if element.tag in _MATHML:
        return _MATHML[element.tag].format(*texts, "", "", "")
    match element.tag:
        case "msqrt":
            return f"\\sqrt{{{''.join(texts)}}}"
        case "mtr":
            return " & ".join(texts)
        case "mtable":
            return _matrix(texts)
        case "mfenced":
            return element.get("open", "(") + ", ".join(texts) + element.get("close", ")")
    return (element.text or "").strip().translate(_BRACES) + "".join(texts)


def _matrix(rows: list[str]) -> str:
    return "\\begin{matrix}" + " \\\\ ".join(rows) + "\\end{matrix}"
