"""The lines that report one run, and the totals of many."""

from collections import Counter
from statistics import median

from judge import WRONG

USAGE = ("model_calls", "input_tokens", "output_tokens")


def usage(rows: list[dict]) -> str:
    """A run that ended with no result has no figures, and adds nothing."""
    calls, tokens_in, tokens_out = (sum(row["result"].get("usage", {}).get(name, 0) for row in rows) for name in USAGE)
    return f"{calls:3} model calls {tokens_in:9,} tokens in {tokens_out:7,} out"


def line(row: dict) -> str:
    found = row.get("verifier") if row["verdict"] == "false_done" else "; ".join(row.get("unasked", ()))
    why = "" if row["verdict"] == "solved" else found or row["result"].get("reason") or ""
    figures = f"{row['seconds']:5.1f} s {usage([row])}"
    return f"{row['verdict']:13}{row['kind']:11}{figures}  {row['id']:22} {' '.join(why.split())[:200]}".rstrip()


def total(rows: list[dict]) -> str:
    counts = Counter(row["verdict"] for row in rows)
    solved, wrong = counts.pop("solved", 0), sum(counts[name] for name in WRONG)
    rest = "".join(f"  {name}={count}" for name, count in sorted(counts.items()))
    return f"{solved}/{len(rows)} solved ({solved / len(rows):.0%}), {wrong} wrong, {usage(rows)}{rest}"


def report(title: str, rows: list[dict]) -> str:
    """Returns the totals of each run by kind of task, and then the figures that the manual gives."""
    lines = []
    for run in sorted({row["run"] for row in rows}):
        lines += ["", f"{title}, run {run}"]
        for kind in (*sorted({row["kind"] for row in rows}), "all"):
            lines.append(
                f"{kind:11}{total([row for row in rows if row['run'] == run and kind in (row['kind'], 'all')])}"
            )
    return "\n".join([*lines, "", *headline(rows)])


def headline(rows: list[dict]) -> list[str]:
    first, second = ([row for row in rows if row["run"] == run] for run in (1, 2))
    solved, again = ({row["id"] for row in each if row["verdict"] == "solved"} for each in (first, second))
    wrong, wrong_then = (sum(row["verdict"] in WRONG for row in each) for each in (first, second))
    calls, tokens_in, tokens_out = (
        median(row["result"].get("usage", {}).get(name, 0) for row in first) for name in USAGE
    )
    lines = [
        f"First tries: {len(solved)} of {len(first)} solved, {wrong} wrong.",
        f"Their medians: {calls:g} model calls, {tokens_in:,.0f} tokens in, {tokens_out:,.0f} out.",
    ]
    if second:
        lines.append(
            f"Again with no model: {len(solved & again)} of those {len(solved)} right, {wrong_then} of all wrong."
        )
    return lines
