"""The form's steps as an agent sends them through each interface, by the refs of its last view."""

IN_WORDS = {
    "fill": 'type "{value}" into {ref}',
    "select": 'choose "{value}" in {ref}',
    "check": "tick {ref}",
    "click": "click {ref}",
}
VALUE_NAMES = {"fill": "text", "select": "option"}


def in_words(steps, refs):
    return [IN_WORDS[action].format(ref=refs[label], value=value) for action, _, label, value in steps]


def as_actions(steps, refs):
    return [
        (action, {"target": refs[label]} | ({VALUE_NAMES[action]: value} if action in VALUE_NAMES else {}))
        for action, _, label, value in steps
    ]


def as_program(steps, refs):
    return "\n".join(f"{action}({', '.join(map(repr, given.values()))})" for action, given in as_actions(steps, refs))
