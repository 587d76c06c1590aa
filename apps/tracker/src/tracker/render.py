"""How results look to a person at a terminal."""

from typing import Any


def issue(result: dict[str, Any]) -> str:
    facts = [result["state"], f"{result['priority']} priority"]
    if "due" in result:
        facts.append(f"due {result['due']}")
    if "assignee" in result:
        facts.append(f"assigned to {result['assignee']['name']}")

    labels = "".join(f" [{label}]" for label in result["labels"])
    return f"#{result['id']} {result['title']}{labels}\n{', '.join(facts)}"


def issues(result: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Fewer and shorter columns, for verbset to lay out as a table."""
    return [
        {
            "id": own["id"],
            "title": own["title"],
            "priority": own["priority"],
            "assignee": own.get("assignee", {}).get("name"),
            "due": own.get("due"),
        }
        for own in result
    ]
