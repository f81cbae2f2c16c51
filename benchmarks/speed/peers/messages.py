"""Counts what this process asks of the browser. Playwright has no public hook for that."""

from playwright._impl.connection import Connection


class Messages:
    """A message that is sent while another is unanswered shares that one's round trip."""

    def __init__(self):
        self.sent = self.round_trips = 0
        self._unanswered = []
        send = Connection.send_message_to_server

        def counted(*arguments, **keywords):
            self._unanswered = [each for each in self._unanswered if not each.done()]
            self.sent += 1
            self.round_trips += not self._unanswered
            self._unanswered.append(answer := send(*arguments, **keywords))
            return answer

        Connection.send_message_to_server = counted

    def take(self):
        """Returns the counts, and starts them again."""
        counts = {"messages": self.sent, "round trips": self.round_trips}
        self.sent = self.round_trips = 0
        return counts
