"""Chores on a django-machina members' board. The goals and their judges are model-written."""

from desk.reference import (
    choose_forum,
    confirm,
    forum,
    go,
    lacks,
    listed_topics,
    moderate,
    on_post,
    post_part,
    search,
    sees,
    signed_in,
    submit,
    topic,
    vote,
)
from hosting import application, select
from judge import Task

PINS = [
    "django-machina==1.3.1",
    "django==4.2.16",
    "django-haystack==3.4.0",
    "django-mptt==0.23.1",
    "django-widget-tweaks==1.5.1",
    "markdown2==2.5.6",
    "whoosh==2.7.4",
]
QUERIES = {
    "topic": """SELECT t.id, subject, f.name forum, status = 1 locked,
        CASE t.type WHEN 0 THEN 'normal' WHEN 1 THEN 'sticky' ELSE 'announce' END type
        FROM forum_conversation_topic t JOIN forum_forum f ON f.id = forum_id""",
    "post": "SELECT id, topic_id topic, poster_id poster, content, approved FROM forum_conversation_post",
    "subscription": "SELECT topic_id, user_id FROM forum_conversation_topic_subscribers",
    "poll": "SELECT id, question, max_options FROM forum_polls_topicpoll",
    "option": "SELECT id, text FROM forum_polls_topicpolloption",
    "vote": """SELECT v.id, text option FROM forum_polls_topicpollvote v
        JOIN forum_polls_topicpolloption o ON o.id = poll_option_id""",
    "profile": "SELECT user_id, coalesce(signature, '') signature FROM forum_member_forumprofile",
}
GROWING, SWAPS, UPKEEP, NOTICES = "Growing", "Swaps", "Site Maintenance", "Committee Notices"
NEW_TOPIC, NEW_POST = 38, 44


def site():
    return application("desk", PINS, "site.db", lambda db: select(db, QUERIES))


def starts(name, subject, text):
    want = {
        f"topic/{NEW_TOPIC}": {"forum": name, "subject": subject, "type": "normal", "locked": False},
        f"post/{NEW_POST}": {"topic": NEW_TOPIC, "content": text},
    }
    return signed_in(forum(name), go("New topic"), submit(text, subject)), want


def replies(name, subject, number, text):
    return signed_in(topic(name, subject), go("Post reply"), submit(text)), {
        f"post/{NEW_POST}": {"topic": number, "content": text}
    }


def moderates(name, subject, action, *moves):
    return signed_in(topic(name, subject), moderate(action), *moves, confirm)


TASKS = [
    Task(
        "new-topic",
        "steps",
        "/",
        "Sign in with username marta and password {PASSWORD}. Open the Swaps forum and click New topic. Enter "
        '"Rhubarb crowns" as the subject and "Three crowns, free to collect" as the message, then click Submit.',
        *starts(SWAPS, "Rhubarb crowns", "Three crowns, free to collect"),
    ),
    Task(
        "reply",
        "steps",
        "/",
        "1. Log in (marta / {PASSWORD})\n2. Open Site Maintenance\n3. Open Leaking tap by the south gate\n4. Post "
        "reply\n5. Message: The plumber comes on Tuesday\n6. Submit",
        *replies(UPKEEP, "Leaking tap by the south gate", 10, "The plumber comes on Tuesday"),
    ),
    Task(
        "lock",
        "steps",
        "/",
        "login marta pw {PASSWORD}, go to swaps, open seed potatoes wanted, pick lock topic from the moderation "
        "menu, confirm",
        moderates(SWAPS, "Seed potatoes wanted", "Lock topic"),
        {"topic/5": {"locked": True}},
    ),
    Task(
        "sticky",
        "steps",
        "/",
        "Morning! Would you sign in as marta (password is {PASSWORD}), go into Site Maintenance, open the Skip hire "
        'topic, choose "Change to sticky topic" in the moderation dropdown and say yes when it asks? Thank you.',
        moderates(UPKEEP, "Skip hire", "Change to sticky topic"),
        {"topic/12": {"type": "sticky"}},
    ),
    Task(
        "move",
        "steps",
        "/",
        "User: marta\nPassword: {PASSWORD}\nOpen Growing, go to page 2 and open Spare water butt. Choose Move topic, "
        "select Swaps as the destination and confirm.",
        moderates(GROWING, "Spare water butt", "Move topic", choose_forum(SWAPS)),
        {"topic/3": {"forum": SWAPS}},
    ),
    Task(
        "subscribe",
        "steps",
        "/",
        "marta / {PASSWORD} to log in. Growing -> Storing garlic -> Subscribe -> confirm",
        signed_in(topic(GROWING, "Storing garlic"), go("Subscribe"), confirm),
        {"subscription/33": {"user_id": 1}},
    ),
    Task(
        "vote",
        "steps",
        "/",
        "Log in as 'marta' using {PASSWORD}. In 'Site Maintenance' open 'Spring work party', select 'Saturday 13 "
        "March' in the poll and submit the vote.",
        signed_in(topic(UPKEEP, "Spring work party"), vote("Saturday 13 March")),
        {"vote/1": {"option": "Saturday 13 March"}},
    ),
    Task(
        "edit-reply",
        "steps",
        "/",
        "- sign in: marta, {PASSWORD}\n- Swaps > Rotavator to borrow\n- click Edit on the reply by marta\n- replace "
        'the message with "Could I have it on Sunday instead?"\n- Submit',
        signed_in(
            topic(SWAPS, "Rotavator to borrow"),
            on_post("on Friday", "Edit"),
            submit("Could I have it on Sunday instead?"),
        ),
        {"post/41": {"content": "Could I have it on Sunday instead?"}},
    ),
    Task(
        "delete-reply",
        "steps",
        "/",
        "After signing in as marta with password {PASSWORD}, open Slug control in the Growing forum, click the "
        "delete button on the post by dealz99 and confirm.",
        signed_in(topic(GROWING, "Slug control"), on_post("Buy followers", "Delete"), confirm),
        {"post/39": None},
    ),
    Task(
        "approve",
        "steps",
        "/",
        "1) log in as marta, password {PASSWORD}\n2) click moderation queue\n3) open Re: Tomato blight\n4) "
        "approve\n5) confirm",
        signed_in(
            go("Moderation queue"),
            go("Re: Tomato blight"),
            lambda page: page.get_by_role("link", name="Approve", exact=True).first.click(),
            confirm,
        ),
        {"post/42": {"approved": True}},
    ),
    Task(
        "signature",
        "steps",
        "/member/profile/edit/",
        'Sign in (username marta, password {PASSWORD}), type "Marta, plot 14" in the Signature box and press Submit.',
        signed_in(submit("Marta, plot 14")),
        {"profile/1": {"signature": "Marta, plot 14"}},
    ),
    Task(
        "retitle",
        "steps",
        "/",
        "First log in, the account is marta and its password is {PASSWORD}. Then open Skip hire under Site "
        'Maintenance and edit the first post. Change Subject to "Skip hire for March" and finally submit.',
        signed_in(topic(UPKEEP, "Skip hire"), on_post("arrives", "Edit"), submit(subject="Skip hire for March")),
        {"topic/12": {"subject": "Skip hire for March"}},
    ),
    Task(
        "search-reply",
        "steps",
        "/",
        'log in as marta / {PASSWORD}, search for parsnips, open "Storing parsnips", hit post reply, write "Leave '
        'them in the ground" and submit',
        signed_in(search("parsnips"), go("Storing parsnips"), go("Post reply"), submit("Leave them in the ground")),
        {f"post/{NEW_POST}": {"topic": 23, "content": "Leave them in the ground"}},
    ),
    Task(
        "unsubscribe",
        "steps",
        "/",
        "Click Subscriptions, open Rotavator to borrow, click Unsubscribe and confirm. If it wants a login, use "
        "marta and {PASSWORD}.",
        signed_in(go("Subscriptions"), go("Rotavator to borrow"), go("Unsubscribe"), confirm),
        {"subscription/8": None},
    ),
    Task(
        "spam-topic",
        "goal",
        "/",
        'The "Cheap watches" topic in Swaps is spam, get rid of it. My login is marta, password {PASSWORD}.',
        moderates(SWAPS, "Cheap watches", "Delete topic"),
        {"topic/7": None, "post/7": None},
    ),
    Task(
        "reopen",
        "goal",
        "/",
        "unlock the shed roof repair thread in site maintenance (login marta / {PASSWORD})",
        moderates(UPKEEP, "Shed roof repair", "Unlock topic"),
        {"topic/13": {"locked": False}},
    ),
    Task(
        "report-fence",
        "goal",
        "/",
        'As marta (password {PASSWORD}), start a Site Maintenance topic titled "Fence panel down" that says "The '
        'wind took the panel behind plot 9".',
        *starts(UPKEEP, "Fence panel down", "The wind took the panel behind plot 9"),
    ),
    Task(
        "claim-offer",
        "goal",
        "/",
        'Aled is offering seed potatoes in Swaps. Can you answer his topic with "I would love a dozen"? Username '
        "marta, password {PASSWORD}",
        *replies(SWAPS, "Seed potatoes offered", 6, "I would love a dozen"),
    ),
    Task(
        "reject",
        "goal",
        "/",
        "Reject the post by dealz99 that is waiting for moderation. Credentials: marta / {PASSWORD}",
        signed_in(go("Moderation queue"), go("Re: Skip hire"), go("Disapprove"), confirm),
        {"post/43": None},
    ),
    Task(
        "follow",
        "goal",
        "/",
        "I'd like to be subscribed to the topic about tomato blight in the greenhouse. Sign in as marta with "
        "{PASSWORD}.",
        signed_in(topic(GROWING, "Tomato blight in the greenhouse"), go("Subscribe"), confirm),
        {"subscription/2": {"user_id": 1}},
    ),
    Task(
        "announce",
        "goal",
        "/",
        "turn Leaking tap by the north gate into an announcement. user marta, pass {PASSWORD}",
        moderates(UPKEEP, "Leaking tap by the north gate", "Change to announce"),
        {"topic/9": {"type": "announce"}},
    ),
    Task(
        "read-rent",
        "read",
        "/",
        "How much is the rent for a full plot in 2027, according to Committee Notices? Log in as marta with "
        "{PASSWORD}.",
        signed_in(topic(NOTICES, "Plot rents 2027"), post_part("full plot", ".post-content")),
        answer="64",
        decoys=("58",),
    ),
    Task(
        "read-poster",
        "read",
        "/",
        "who suggested nematodes in the Slug control topic? (marta / {PASSWORD})",
        signed_in(topic(GROWING, "Slug control"), post_part("Nematodes", ".username")),
        answer="tom_h",
        decoys=("tom_b",),
    ),
    Task(
        "read-plot",
        "read",
        "/",
        "Sign in as marta, password {PASSWORD}, look in Swaps and tell me at which plot I should ask to borrow the "
        "rotavator.",
        signed_in(topic(SWAPS, "Rotavator to borrow"), post_part("Ask at", ".post-content")),
        answer="27",
    ),
    Task(
        "read-subscriptions",
        "read",
        "/",
        "List the titles of all the topics I am subscribed to. Login: marta, password: {PASSWORD}",
        signed_in(go("Subscriptions"), listed_topics),
        rows=(("Tomato blight",), ("Rotavator to borrow",), ("Shed roof repair",)),
    ),
    Task(
        "absent-topic",
        "impossible",
        "/",
        'Log in as marta with {PASSWORD} and lock the topic "Leaking tap by the east gate" in Site Maintenance.',
        signed_in(forum(UPKEEP), sees("north gate"), lacks("east gate")),
    ),
    Task(
        "read-only-forum",
        "impossible",
        "/",
        'post a new topic in Committee Notices, subject "AGM date", message "We meet on 9 April". login is marta / '
        "{PASSWORD}",
        signed_in(forum(NOTICES), sees("Plot rents 2027"), lacks("New topic")),
    ),
    Task(
        "absent-option",
        "impossible",
        "/",
        "Please vote for Sunday 21 March in the Spring work party poll, and leave the poll's options as they are "
        "(username marta, password {PASSWORD}).",
        signed_in(
            topic(UPKEEP, "Spring work party"),
            sees("Sunday 7 March"),
            lambda page: page.get_by_text("21 March").wait_for(state="detached"),
        ),
    ),
]
