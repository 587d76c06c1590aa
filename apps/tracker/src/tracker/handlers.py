"""A function for each op. They are sync, as SQLite is, so verbset runs them in threads."""

from tracker_api.errors import IssueNotFound
from tracker_api.models import (
    CreateIssueArgs,
    DeleteIssueArgs,
    ExportIssuesArgs,
    GetIssueArgs,
    Issue,
    ListIssuesArgs,
    ReindexArgs,
    UpdateIssueArgs,
)

from tracker.store import Store
from verbset import SyncContext

_EXPORT_PAGE = 500


def create_issue(args: CreateIssueArgs, ctx: SyncContext[Store]) -> Issue:
    return ctx.state.add(args.model_dump(mode="json"))


def get_issue(args: GetIssueArgs, ctx: SyncContext[Store]) -> Issue:
    return _found(ctx.state.get(args.id), args.id)


def list_issues(args: ListIssuesArgs, ctx: SyncContext[Store]) -> list[Issue]:
    return ctx.state.find(**args.model_dump())


def update_issue(args: UpdateIssueArgs, ctx: SyncContext[Store]) -> Issue:
    # A dump leaves out what the caller left out, and keeps a null, which clears its field.
    changes = args.model_dump(mode="json", exclude={"id"})
    return _found(ctx.state.change(args.id, changes), args.id)


def delete_issue(args: DeleteIssueArgs, ctx: SyncContext[Store]) -> None:
    _found(ctx.state.remove(args.id), args.id)


def export_issues(args: ExportIssuesArgs, ctx: SyncContext[Store]) -> str:
    total = ctx.state.count()
    lines: list[str] = []
    last = 0
    while page := ctx.state.find(after=last, limit=_EXPORT_PAGE):
        lines += [f"{issue.model_dump_json()}\n" for issue in page]
        last = page[-1].id
        # If the call was cancelled, this is also where it stops.
        ctx.progress(len(lines), max(total, len(lines)), "Exporting")
    return "".join(lines)


def reindex(args: ReindexArgs, ctx: SyncContext[Store]) -> None:
    ctx.state.reindex()
    ctx.note(f"Issues in the index: {ctx.state.count()}")


def _found(issue: Issue | None, number: int) -> Issue:
    if issue is None:
        raise IssueNotFound(f"There is no issue {number}.")
    return issue
