"""An issue or a pull request, with every comment and review."""

import dataclasses
from typing import NamedTuple

from citelode.core.markdown import fence_for
from citelode.core.text import counted
from citelode.errors import ReadError
from citelode.fetch.sites.api import Listing, Steps, contract_error, items_in, required
from citelode.fetch.sites.github.lists import post_of, read_pages
from citelode.fetch.sites.thread import Post, Thread
from citelode.upstream.fields import Fields
from citelode.upstream.messages import HttpRequest

_HUNK_LINES = 4  # a hunk ends at the line that its comment is about, and GitHub shows this many
_REVIEW_VERDICTS = {"approved": "approved", "changes_requested": "changes requested", "dismissed": "dismissed"}
_PROBE_REPOSITORY = "octocat/Hello-World"  # GitHub's own example


class _Entry(NamedTuple):
    """A post with its replies, and the time to sort it by."""

    time: str
    posts: list[Post]


def read_issue(repository: str, number: int, *, as_pull_request: bool = False) -> Steps[Thread]:
    """Issues and pull requests share their numbers, and the site takes either's address for both."""
    issue_path = f"/repos/{repository}/issues/{number}"
    pull_path = f"/repos/{repository}/pulls/{number}"
    try:
        issue = (yield HttpRequest(pull_path if as_pull_request else issue_path)).json
    except ReadError as error:
        if not as_pull_request or error.kind != "not_found":
            raise
        return (yield from read_issue(repository, number))
    title = required(issue, "title")
    is_pull_request = as_pull_request or issue.has_any("pull_request")
    if is_pull_request:
        comments = yield from _with_reviews(issue, issue_path, pull_path)
    else:
        comments = yield from _plain_comments(issue, issue_path)

    noun = "Pull request" if is_pull_request else "Issue"
    state = _state(issue, is_pull_request=is_pull_request)
    sentences = [f"{noun} {number} of {repository}, {state}, with {counted(len(comments.posts), 'comment')}."]
    labels = [label.text("name") for label in issue.each("labels")]
    if labels:
        sentences.append(f"Labels: {', '.join(labels)}.")
    if is_pull_request:
        sentences.append(f"Its changes are at https://github.com/{repository}/pull/{number}.diff")
    first = post_of(issue, "Opened", f"issue-{issue.raw('id')}")
    return dataclasses.replace(
        comments,
        title=f"{title} ({repository}#{number})",
        author=first.author,
        date=first.date,
        summary=" ".join(sentences),
        posts=[first, *comments.posts],
    )


def probe() -> Steps[None]:
    reply = yield HttpRequest(f"/repos/{_PROBE_REPOSITORY}/issues", {"state": "all", "per_page": 3})
    if not any(issue.get("title") and issue.get("user", "login") for issue in items_in(reply.json)):
        raise contract_error("no issue has a title and an author")


def _plain_comments(issue: Fields, issue_path: str) -> Steps[Thread]:
    """The thread without its title and its opening post."""
    count = issue.whole("comments")
    comments = Listing()
    if count != 0:
        comments = yield from read_pages(f"{issue_path}/comments")
    if comments.error and not comments.items:
        raise comments.error  # the HTML has at least the first comments
    if comments.items and not any(comment.has_any("body") for comment in comments.items):
        raise contract_error("no comment has a body")
    notices = _notices(comments, f"of {count:,} comments" if count else "comments")
    return Thread(posts=list(map(_comment_post, comments.items)), notices=notices, interrupted=bool(comments.error))


def _with_reviews(pull_request: Fields, issue_path: str, pull_path: str) -> Steps[Thread]:
    """As `_plain_comments`, with the reviews among them."""
    timeline = yield from read_pages(f"{issue_path}/timeline")
    if timeline.error and not timeline.items:
        # A pull request is an issue too, so its plain comments can be had another way.
        plain = yield from _plain_comments(pull_request, issue_path)
        return dataclasses.replace(
            plain, notices=[*plain.notices, f"reviews are missing: {timeline.error}"], interrupted=True
        )
    on_lines = Listing()
    if pull_request.get("review_comments") != 0:
        on_lines = yield from read_pages(f"{pull_path}/comments")

    entries = []
    line_comments = list(on_lines.items)
    for event in timeline.items:
        verdict = _REVIEW_VERDICTS.get(event.text("state").lower())
        match event.get("event"):
            case "commented":
                entries.append(_Entry(event.text("created_at"), [_comment_post(event)]))
            case "reviewed" if verdict or event.get("body"):
                post = post_of(event, "Review", f"pullrequestreview-{event.raw('id')}")
                if verdict:
                    post = dataclasses.replace(post, marks=(*post.marks, verdict))
                entries.append(_Entry(event.text("submitted_at"), [post]))
            case "line-commented":  # the timeline has some of them too
                line_comments += event.each("comments")
    entries += _line_discussions(line_comments)
    posts = [post for entry in sorted(entries, key=lambda entry: entry.time) for post in entry.posts]
    notices = _notices(timeline, "events") + _notices(on_lines, "comments on lines")
    return Thread(posts=posts, notices=notices, interrupted=bool(timeline.error or on_lines.error))


def _comment_post(comment: Fields) -> Post:
    return post_of(comment, "Comment", f"issuecomment-{comment.raw('id')}")


def _line_discussions(comments: list[Fields]) -> list[_Entry]:
    """Each comment on a line of the diff, with the replies to it."""
    discussions: dict[str, _Entry] = {}
    for comment_id, comment in {comment.raw("id"): comment for comment in comments}.items():
        post = post_of(comment, "Review comment", f"discussion_r{comment_id}", f"r{comment_id}")
        discussion = discussions.get(comment.raw("in_reply_to_id"))
        if discussion:
            discussion.posts.append(dataclasses.replace(post, label="Reply", is_reply=True))
        else:
            post = dataclasses.replace(post, preface=_lines_of(comment))
            discussions[comment_id] = _Entry(comment.text("created_at"), [post])
    return list(discussions.values())


def _lines_of(comment: Fields) -> str:
    """The place in the diff that a comment is about."""
    place = comment.text("path")
    if not place:
        return ""
    if comment.get("line"):
        place += f":{comment.text('line')}"
    lines = [line for line in comment.raw("diff_hunk").splitlines() if not line.startswith("@@")][-_HUNK_LINES:]
    code = "\n".join([f"@@ {place} @@", *lines])
    fence = fence_for(code)
    return f"{fence}diff\n{code}\n{fence}"


def _notices(listing: Listing, items: str) -> list[str]:
    what_was_read = f"only {len(listing.items):,} {items} were read"
    notices = []
    if listing.gap_after:
        notices.append(f"{what_was_read}: some after the first {listing.gap_after:,} are left out")
    if listing.error:
        notices.append(f"{what_was_read}, and the latest are missing: {listing.error}")
    return notices


def _state(issue: Fields, *, is_pull_request: bool) -> str:
    merged = issue.date("merged_at") or issue.date("pull_request", "merged_at")
    if merged:
        return f"merged on {merged}"
    state = issue.text("state")
    if state != "closed":
        return "a draft" if issue.get("draft") else state or "in an unknown state"
    reason = issue.text("state_reason")
    if is_pull_request:
        state = "closed without merging"
    elif reason:
        state = f"closed as {reason.replace('_', ' ')}"
    closed = issue.date("closed_at")
    return f"{state} on {closed}" if closed else state
