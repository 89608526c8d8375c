"""A question with its answers, accepted first, and their comments. Each post carries its author and licence."""

import html

from citelode.core.page import PostRole
from citelode.core.text import counted
from citelode.errors import ReadError
from citelode.fetch.sites.api import Listing, Steps, contract_error, items_in, required
from citelode.fetch.sites.thread import NO_AUTHOR, Post, Thread, date_from_unix
from citelode.upstream.fields import Fields
from citelode.upstream.messages import HttpRequest

_PAGE_SIZE = 100  # the API's largest, and also the most ids that one request may name
_MAX_ANSWER_PAGES = 3
_MAX_COMMENT_PAGES = 2  # each page costs one of 300 requests a day
_PROBE_QUESTION = 4  # the oldest on Stack Overflow


def read_question(
    site: str, post_id: int, linked_answer: int | None = None, comment: Fields | None = None, *, as_answer: bool = False
) -> Steps[Thread]:
    """The site takes an answer's id wherever it takes a question's, and the other way round."""
    post = yield from _one(site, "answers" if as_answer else "questions", post_id)
    if not post:
        post = yield from _one(site, "questions" if as_answer else "answers", post_id)
    if post.has_any("answer_id"):
        linked_answer = post_id
        post = yield from _one(site, "questions", required(post, "question_id"))
    if not post:
        raise _missing()
    return (yield from _thread(site, post, linked_answer, comment))


def read_comment(site: str, comment_id: int) -> Steps[Thread]:
    comment = yield from _one(site, "comments", comment_id)
    post_id = comment.whole("post_id")
    if not post_id:
        raise _missing()
    return (yield from read_question(site, post_id, comment=comment))


def probe() -> Steps[None]:
    question = yield from _one("stackoverflow.com", "questions", _PROBE_QUESTION)
    required(question, "title")
    required(question, "body")


def _thread(site: str, question: Fields, linked_answer: int | None, linked_comment: Fields | None) -> Steps[Thread]:
    title = html.unescape(required(question, "title"))
    required(question, "body")
    answer_count = question.whole("answer_count")
    answers = Listing()
    if answer_count != 0:
        answers = yield from _listing(site, f"questions/{_id_of(question)}/answers", _MAX_ANSWER_PAGES)
    if answers.error and not answers.items:
        raise answers.error  # the question alone would pass for one that nobody has answered
    in_order = sorted(answers.items, key=lambda answer: (not answer.get("is_accepted"), -(answer.whole("score") or 0)))
    post_ids = [str(_id_of(item)) for item in (question, *in_order)][:_PAGE_SIZE]
    comments = yield from _listing(site, f"posts/{';'.join(post_ids)}/comments", _MAX_COMMENT_PAGES)

    # A link to an answer or a comment opens there. The question follows it.
    linked_first = sorted((question, *in_order), key=lambda item: _id_of(item) != linked_answer)
    oldest_first = sorted(comments.items, key=lambda comment: comment.number("creation_date") or 0)
    posts = []
    if linked_comment:
        posts.append(_comment_post(linked_comment, is_reply=False))
        oldest_first = [comment for comment in oldest_first if _id_of(comment) != _id_of(linked_comment)]
    for item in linked_first:
        posts.append(_post(site, item))
        post_id = _id_of(item)
        posts += [_comment_post(comment) for comment in oldest_first if comment.get("post_id") == post_id]

    answer_count = answer_count or len(answers.items)
    notices = _notices(answer_count, answers, comments)
    if linked_answer and linked_answer not in map(_id_of, in_order):
        notices.append(f"answer {linked_answer} is not among those read, and may have been deleted")
    opening = _post(site, question)
    return Thread(
        # The API's terms ask that the network be named as the source. The title is shown wherever the page is quoted.
        title=f"{title} - Stack Exchange Network",
        author=opening.author,
        date=opening.date,
        summary=_summary(site, question, answer_count),
        posts=posts,
        notices=notices,
        interrupted=bool(answers.error or comments.error),
    )


def _one(site: str, collection: str, item_id: int | str) -> Steps[Fields]:
    """An item with no fields if it is missing or deleted, which comes as an empty list."""
    reply = yield _request(site, f"{collection}/{item_id}")
    items_in(reply.json.at("items"))
    return reply.json.at("items", 0)


def _listing(site: str, path: str, max_pages: int) -> Steps[Listing]:
    """The items with the most votes."""
    items: list[Fields] = []
    for number in range(1, max_pages + 1):
        try:
            reply = yield _request(site, path, sort="votes", order="desc", pagesize=_PAGE_SIZE, page=number)
            page = items_in(reply.json.at("items"))
            if not all(item.has_any("body") for item in page):
                raise contract_error("a post has no body")
        except ReadError as error:
            return Listing(items, error=error)
        # A vote between two requests can move an item from one page to the next.
        seen = set(map(_id_of, items))
        items += [item for item in page if _id_of(item) not in seen]
        if not reply.json.get("has_more"):
            return Listing(items)
    return Listing(items, gap_after=len(items))


def _request(site: str, path: str, **params: object) -> HttpRequest:
    return HttpRequest(f"/2.3/{path}", {"site": site, "filter": "withbody", **params})


def _summary(site: str, question: Fields, answer_count: int) -> str:
    sentences = [f"From {site}, of the Stack Exchange Network, with {counted(answer_count, 'answer')}."]
    if question.get("closed_reason"):
        sentences.append(f"Closed: {question.markup('closed_reason')}.")
    if question.get("tags"):
        sentences.append(f"Tags: {', '.join(question.texts('tags'))}.")
    return " ".join(sentences)


def _notices(answer_count: int, answers: Listing, comments: Listing) -> list[str]:
    notices = []
    if answers.error or answers.gap_after or len(answers.items) < answer_count:
        reason = f": {answers.error}" if answers.error else ""
        notices.append(f"only the {counted(len(answers.items), 'answer')} with the most votes could be read{reason}")
    if comments.error:
        notices.append(f"comments are missing: {comments.error}")
    elif comments.gap_after or len(answers.items) >= _PAGE_SIZE:
        notices.append(f"only the {counted(len(comments.items), 'comment')} with the most votes are shown")
    return notices


def _post(site: str, item: Fields) -> Post:
    """A question or an answer."""
    post_id = _id_of(item)
    if item.has_any("answer_id"):
        return _credited(item, "Answer", [str(post_id), f"answer-{post_id}"], f"Link: https://{site}/a/{post_id}")
    return _credited(item, "Question", ["question"], f"Link: https://{site}/q/{post_id}")


def _comment_post(comment: Fields, *, is_reply: bool = True) -> Post:
    anchors = [f"comment{_id_of(comment)}_{comment.raw('post_id')}", f"comment-{_id_of(comment)}"]
    return _credited(comment, "Comment", anchors, is_reply=is_reply)


def _credited(item: Fields, label: str, anchors: list[str], postscript: str = "", *, is_reply: bool = False) -> Post:
    created = date_from_unix(item.number("creation_date"))
    edited = date_from_unix(item.number("last_edit_date"))
    marks = ["accepted"] if item.get("is_accepted") else []
    if item.has_any("score"):
        marks.append(f"score {item.text('score')}")
    if edited and edited != created:
        marks.append(f"edited {edited}")
    marks.append(item.text("content_license") or "CC BY-SA")
    return Post(
        label=label,
        author=item.markup("owner", "display_name") or NO_AUTHOR,
        date=created,
        marks=marks,
        role=_role_of(item),
        body=item.raw("body"),
        body_format="html",
        postscript=postscript,
        anchors=anchors,
        is_reply=is_reply,
    )


def _role_of(item: Fields) -> PostRole:
    if item.get("is_accepted"):
        return "endorsed"
    return "other" if item.has_any("answer_id", "comment_id") else "question"


def _id_of(item: Fields) -> int | None:
    return item.whole("comment_id") or item.whole("answer_id") or item.whole("question_id")


def _missing() -> ReadError:
    return ReadError("Stack Exchange has no such post, or it was deleted", kind="not_found")
