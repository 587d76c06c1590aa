"""The real `cosense` against a mock on loopback. It would look up a Gyazo URL, so there is none."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest

__test__ = "WIKI_REAL_COSENSE" in os.environ

ID = "0123456789abcdef01234567"
PAGE = {
    "id": ID,
    "title": "a/b 日本?",
    "persistent": True,
    "linesCount": 2,
    "charsCount": 31,
    "linked": 3,
    "views": 4,
    "created": 1_700_000_000,
    "updated": 1_700_000_100,
    "links": ["c"],
    "lines": [{"id": "1", "text": "a/b 日本?"}, {"id": "2", "text": "[https://a.example/x] [c]"}],
}
ANSWERS = {
    "/api/pages/notes/": {"count": 1, "pages": [PAGE]},
    "/api/pages/notes/search/query": {"pages": [PAGE]},
    "/api/pages/notes/search/vector/titles": {"pages": [PAGE]},
    "/api/pages/v2/notes/a/b_日本?": PAGE,
    "/api/pages/v2/notes/a/b_日本?/links1hop": {"links1hop": [{"id": "2", "title": "near"}]},
    "/api/pages/v2/notes/a/b_日本?/links2hop": {"links2hop": []},
    "/api/projects/notes/users": {"users": []},
    f"/api/commits/notes/{ID}": {"commits": []},
    f"/api/gcs/{ID}/info": {"text": "scanned"},
    "/api/projects": {"projects": [{"name": "notes"}]},
    "/api/users/me": {"name": "reader"},
}


class Mock(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = ANSWERS.get(unquote(urlsplit(self.path).path))
        self.send_response(404 if answer is None else 200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())


@pytest.fixture
def origin():
    with ThreadingHTTPServer(("127.0.0.1", 0), Mock) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_every_tool_works_with_the_real_command(wiki, origin):
    wiki.env |= {
        "WIKI_BINARY": os.environ["WIKI_REAL_COSENSE"],
        "WIKI_ORIGINS": origin,
        "WIKI_DEFAULT_PROJECT": f"{origin}/notes",
        "COSENSE_PAT": "not-a-real-token",
    }
    assert "https://a.example/x" in wiki.run("browse-page", PAGE["title"]).stdout
    assert "near" in wiki.run("browse-related-pages", PAGE["title"]).stdout
    assert wiki.run("page-changes", ID).returncode == 0
    assert wiki.json("search", "q", "--or", "--sort", "updated")["pages"][0]["id"] == ID
    assert wiki.json("search-vector", "q")["pages"][0]["id"] == ID
    assert wiki.json("list-pages", "--limit", 1)["count"] == 1
    assert wiki.json("read-file-info", f"{origin}/files/{ID}.pdf") == {"text": "scanned"}
    assert wiki.json("list-projects", origin)["projects"] == [{"name": "notes"}]
    assert "as reader" in wiki.run("doctor").stdout

    [page] = wiki.json("rank-pages", "links")["pages"]
    assert (page["links"], page["lines"], page["linked"]) == (1, 2, 3)
    assert wiki.json("sync", env={"TZ": "Asia/Tokyo"})["read"] == 0
    assert wiki.run("list-urls").stdout == "https://a.example/x\n"
    assert "HTTP 404" in wiki.error("browse-page", "absent")["detail"]
