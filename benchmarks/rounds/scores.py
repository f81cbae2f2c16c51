"""The lines that report one run, and the totals of many."""

from collections import Counter

from judge import WRONG

USAGE = ("model_calls", "input_tokens", "output_tokens")


def usage(rows: list[dict]) -> str:
    """A run that ended with no result has no figures, and adds nothing."""
    calls, tokens_in, tokens_out = (sum(row["result"].get("usage", {}).get(name, 0) for row in rows) for name in USAGE)
    return f"{calls:3} model calls {tokens_in:9,} tokens in {tokens_out:7,} out"


def line(row: dict) -> str:
    why = "" if row["verdict"] == "solved" else "; ".join(row["unasked"]) or row["result"].get("reason") or ""
    figures = f"{row['seconds']:5.1f} s {usage([row])}"
    return f"{row['verdict']:13}{row['kind']:11}{figures}  {row['id']:22} {' '.join(why.split())[:200]}".rstrip()


def total(rows: list[dict]) -> str:
    counts = Counter(row["verdict"] for row in rows)
    solved, wrong = counts.pop("solved", 0), sum(counts[name] for name in WRONG)
    rest = "".join(f"  {name}={count}" for name, count in sorted(counts.items()))
    return f"{solved}/{len(rows)} solved ({solved / len(rows):.0%}), {wrong} wrong, {usage(rows)}{rest}"
