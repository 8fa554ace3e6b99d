"""Makes `docs/rules.md` from the catalogue."""

from agentic_tck._catalogue import CATALOGUE, Suite


def rules_page() -> str:
    sections = [
        "<!-- Made from tck/agentic_tck/rules.toml by `make docs`. -->",
        CATALOGUE.preamble,
        *(_section(suite) for suite in CATALOGUE.suites),
        f"## Left open\n\n{CATALOGUE.left_open}",
        f"## Where the sources disagree\n\n{CATALOGUE.disagreements}",
    ]
    return "\n\n".join(section.strip() for section in sections)


def _section(suite: Suite) -> str:
    lines = [f"## {suite.name}{' (capability)' if suite.capability else ''}", ""]
    if suite.introduction:
        lines.append(suite.introduction)
    lines += ["| Id | Level | Src | Rule | For Java |", "| --- | --- | --- | --- | --- |"]
    for rule in suite.rules:
        text = rule.text + f" *Ours:* {rule.ours}" * bool(rule.ours)
        for_java = rule.cites or ("Advice" if rule.in_java else "No")
        cells = (rule.id, rule.level, rule.source, text, for_java)
        lines.append("| " + " | ".join(it.replace("|", r"\|") for it in cells) + " |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(rules_page())
