"""Fill the board's database and its search index."""

import os

import django
from desk import content
from django.apps import apps
from django.core.management import call_command
from judge import PASSWORD

MODERATOR_RIGHTS = (
    "can_start_new_topics",
    "can_reply_to_topics",
    "can_post_announcements",
    "can_post_stickies",
    "can_post_without_approval",
    "can_create_polls",
    "can_vote_in_polls",
    "can_lock_topics",
    "can_move_topics",
    "can_edit_posts",
    "can_delete_posts",
    "can_approve_posts",
)


def make(model, **fields):
    return apps.get_model(model).objects.create(**fields)


def write(topic, subject, poster, text, approved=True):
    topic.refresh_from_db()
    make("forum_conversation.Post", topic=topic, subject=subject, poster=poster, content=text, approved=approved)


os.environ["DJANGO_SETTINGS_MODULE"] = "desk.settings"
django.setup()
call_command("migrate", verbosity=0)

users = {name: make("auth.User", username=name) for name in ("marta", "tom_b", "tom_h", "priya", "aled", "dealz99")}
moderator = users["marta"]
moderator.set_password(PASSWORD)
moderator.save()
forums = {name: make("forum.Forum", name=name, type=0) for name in content.FORUMS}
for right in apps.get_model("forum_permission.ForumPermission").objects.filter(codename__in=MODERATOR_RIGHTS):
    for name in content.FORUMS[:-1]:  # The last forum is read-only.
        make("forum_permission.UserForumPermission", permission=right, user=moderator, forum=forums[name])

topics = {}
for forum, subject, poster, text in content.TOPICS:
    status = int(subject == content.LOCKED)
    topics[subject] = make(
        "forum_conversation.Topic", forum=forums[forum], subject=subject, poster=users[poster], type=0, status=status
    )
    write(topics[subject], subject, users[poster], text)
for replies, approved in ((content.REPLIES, True), (content.QUEUED_REPLIES, False)):
    for subject, poster, text in replies:
        write(topics[subject], f"Re: {subject}", users[poster], text, approved)

subject, question, options = content.POLL
poll = make("forum_polls.TopicPoll", topic=topics[subject], question=question, max_options=1)
for option in options:
    make("forum_polls.TopicPollOption", poll=poll, text=option)
for subject in content.SUBSCRIBED:
    topics[subject].subscribers.add(moderator)
call_command("update_index", verbosity=0)
