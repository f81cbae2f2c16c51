"""What the gate takes a request for, and whether it lets it leave."""

import json
from dataclasses import replace

import pytest

from surefoot.core.errors import Refused
from surefoot.core.outcome import Write
from surefoot.policy.own_writes import OwnWrites
from surefoot.policy.requests import Request
from surefoot.safety.cause import Cause
from surefoot.safety.gate import Gate, classify
from surefoot.safety.intents import Intent
from surefoot.safety.ledger import Ledger
from surefoot.safety.reads import Reads

SITE, OTHER = "https://office.example", "https://numbers.example"
PRESS = Cause(SITE, label="click", is_pressed=True)
COMMIT = replace(PRESS, commits=True)
TYPING = Cause(SITE)


def post(path="/save", body="id=7", kind="Fetch", site=SITE, method="POST"):
    return Request(method, site + path, kind, body)


def graphql(*documents):
    calls = [{"query": each} for each in documents]
    return post("/graphql", json.dumps(calls if len(calls) > 1 else calls[0]))


KINDS = {
    "a GET": (Request("GET", SITE), PRESS, "read"),
    "a GET that is a commit's own": (Request("GET", SITE), replace(COMMIT, is_write_by_get=True), "write"),
    "PROPFIND": (post(method="PROPFIND"), PRESS, "read"),
    "a method that we do not know": (post(method="MOVE"), PRESS, "write"),
    **{f"a POST to {path}": (post(path), PRESS, "write") for path in ("/validate", "/collect", "/search", "/login")},
    "a POST with only the fields of a query": (post("/search", "q=7&page=2"), PRESS, "write"),
    "a GraphQL query": (graphql("query A { a }"), PRESS, "read"),
    "a GraphQL query that names a mutation": (graphql('{ a(b: "mutation") } # mutation'), PRESS, "read"),
    "a mutation behind a query": (graphql("query A { a } mutation B { b }"), PRESS, "write"),
    "a mutation behind a comment": (graphql("# query\nmutation { b }"), PRESS, "write"),
    "a batch with one mutation": (graphql("{ a }", "mutation { b }"), PRESS, "write"),
    "SQL in a field called query": (graphql("delete from a"), PRESS, "write"),
    "what the user says only reads": (post("/api/list"), PRESS, "read"),
    "a path that only begins like it": (post("/api/list/delete"), PRESS, "write"),
    "a login": (post(), replace(COMMIT, logs_in=True), "read"),
    "a search form": (post(), replace(PRESS, searches=True), "read"),
    "the answer to a banner": (post(), replace(PRESS, answers_a_banner=True), "consent"),
    "what typing sends": (post(), TYPING, "draft"),
    "a form that typing sends": (post(kind="Document"), TYPING, "write"),
    "a socket message": (Request.on_a_socket(SITE, '{"close": 7}'), PRESS, "write"),
    "a socket's own signal": (Request.on_a_socket(SITE, "2"), PRESS, "read"),
    "a numbered ping": (Request.on_a_socket(SITE, '{"type": "ping", "seq": 4, "at": 1798761600000}'), PRESS, "read"),
    "a ping that names a record": (Request.on_a_socket(SITE, '{"type": "ping", "id": 7}'), PRESS, "write"),
    "what no step caused": (post(), None, "own"),
    "what the next page sends as it loads": (post(), replace(COMMIT, has_left_the_page=True), "own"),
    "another site's tracker": (post(site=OTHER), PRESS, "own"),
    "another site's tracker after the save": (post(site=OTHER), replace(COMMIT, has_written=True), "own"),
    "another site that gets what was typed": (post(site=OTHER), replace(PRESS, entries=frozenset("7")), "write"),
    "another site's API": (post(site=OTHER, method="DELETE"), PRESS, "write"),
    "a beacon as one types": (post(kind="Ping"), TYPING, "incidental"),
    "a commit's beacon": (post(kind="Ping"), COMMIT, "write"),
}


@pytest.mark.parametrize(("sent", "cause", "kind"), KINDS.values(), ids=KINDS)
def test_an_unsafe_request_that_a_step_causes_is_a_write_unless_it_is_known_as_harmless(sent, cause, kind):
    assert classify(sent, cause, OwnWrites(), Reads(["/api/list"])) == kind


@pytest.mark.parametrize("kind", ["read", "draft", "write"])
@pytest.mark.parametrize(
    ("read_only", "only_reads", "needs_blocks", "in_a_block", "may_write"),
    [
        (False, False, False, False, True),
        (False, False, True, True, True),
        (False, False, True, False, False),
        (False, True, True, True, False),
        (False, True, False, False, False),
        (True, False, True, True, False),
        (True, False, False, False, False),
    ],
)
def test_where_a_write_may_leave(kind, read_only, only_reads, needs_blocks, in_a_block, may_write):
    gate = Gate(Ledger(), Reads(), read_only=read_only)
    gate.only_reads, gate.needs_blocks = only_reads, needs_blocks
    cause = replace(COMMIT, block=Intent(("Close 7",), line=1) if in_a_block else None)
    try:
        gate.check(post(), kind, cause, Write("POST", SITE), OwnWrites())
        has_left = True
    except Refused:
        has_left = False
    assert has_left == (may_write or kind == "read")
