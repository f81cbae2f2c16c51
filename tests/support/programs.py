"""Programs, as a scripted model gives them."""

from scripted_models import call


def run(*lines):
    return call("exec", code="\n".join(lines))
