"""Implements sessions. A session is a background process that keeps a browser open between commands.

`commands` turns flags into a request, which `client` sends. `server` gives it to one of the `handlers`, which calls the
Python API. The request is one line of JSON, and so is each message that comes back, as `[KIND, CONTENT]`:

    progress   a line for standard error, as pieces of text with their styles
    print      a line that a program printed, for standard output
    count      how many are done, and of how many, for a progress bar
    ask        a question for the user, whose answer goes back as a line
    reply      the `output` and the exit `code`; the last message
    error      the `reason` and the exit `code`; the last message
"""
