"""What a person gets, on a real pseudo-terminal."""

import json
import os
import re
import select
from contextlib import suppress

import pytest

termios = pytest.importorskip("termios", reason="needs pseudo-terminals")


class Terminal:
    def __init__(self, app, *argv, columns=80, **env):
        self._ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (24, columns))
        env = {"TERM": "xterm", "NO_COLOR": "", **env}
        self.process = app.start(*argv, env=env, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        self._received = b""

    @property
    def raw(self):
        return self._received.decode(errors="replace").replace("\r\n", "\n")

    @property
    def text(self):
        return re.sub(r"\x1b\[[\d;]*m", "", self.raw)

    def until(self, text):
        while text not in self.text:
            assert self._read(), self.text
        return self

    def type(self, keys):
        os.write(self._ours, keys.encode())
        return self

    def finish(self):
        while self._read():
            pass
        os.close(self._ours)
        self.status = self.process.wait()
        return self

    def _read(self):
        assert select.select([self._ours], [], [], 60)[0], self.text
        with suppress(OSError):  # Linux ends a terminal with EIO.
            self._received += (piece := os.read(self._ours, 65536))
            return piece
        return b""


def test_rows_are_a_table(workshop):
    shown = Terminal(workshop, "rows").finish()
    assert shown.text == "id  name  sold\n──────────────\n 0  bolt  no\n 1  bolt  yes\n"
    assert "\x1b[1m" in shown.raw


def test_a_tab_in_a_cell_breaks_no_row(workshop):
    shown = Terminal(workshop, "rows", "--name", "a\tbolt").finish()
    assert shown.text.endswith(" 1  a   bolt  yes\n")


def test_rows_too_wide_for_a_table_are_records(workshop):
    shown = Terminal(workshop, "rows", "--name", "a carriage bolt", columns=22).finish()
    assert shown.text.startswith("id    0\nname  a carriage bolt\nsold  no\n\nid    1\n")


def test_a_long_name_leaves_room_for_the_values(workshop):
    shown = Terminal(workshop, "echo", f"--limits.{'k' * 90}", "404", columns=40).finish()
    assert "404" in shown.text
    assert shown.text.count("k") == 90


def test_json_is_indented(workshop):
    text = Terminal(workshop, "healthy", "--well", "--json").finish().text
    assert text == json.dumps({"well": True}, indent=2) + "\n"


@pytest.mark.parametrize(
    ("argv", "env", "colored"),
    [
        (["card", "x"], {}, True),
        (["card", "x"], {"NO_COLOR": "1"}, False),
        (["rows", "--color", "never"], {}, False),
        (["--help"], {}, True),
        (["--help"], {"TERM": "dumb"}, False),
        (["nonsense"], {}, True),
        (["--color=never", "nonsense"], {}, False),
    ],
)
def test_colour(workshop, argv, env, colored):
    assert ("\x1b[" in Terminal(workshop, *argv, **env).finish().raw) == colored


@pytest.mark.parametrize("line", ["card", "say", "rows --name", "echo --json"])
def test_control_characters_in_data_are_shown_and_not_obeyed(workshop, line):
    data = "\x1b]0;title\x07\x1b[8m\x9b2J\u202e"
    raw = Terminal(workshop, *line.split(), data, NO_COLOR="1").finish().raw
    assert r"\u001b]0;title\u0007\u001b[8m\u009b2J\u202e" in raw
    assert not set(raw) & set("\x1b\x07\x9b\u202e")


def test_help_fits_the_width(workshop):
    page = Terminal(workshop, "rows", "--help", columns=60).finish().text
    assert 50 < max(map(len, page.splitlines())) <= 60


def test_progress_is_a_bar_that_goes_away(workshop, tmp_path):
    terminal = Terminal(workshop, "work", tmp_path / "done").until("2/4")
    (tmp_path / "done").touch()
    text = terminal.finish().text
    assert re.search(r"━.* 2/4 0:\d\d:\d\d sanding \[red\]", text)
    assert "half-way\n" in text
    assert text.endswith("\x1b[2KDone.\n")


def test_streamed_text_is_not_shown_twice(workshop):
    assert Terminal(workshop, "say", "one two").finish().text == "one two \n"
    assert Terminal(workshop, "cite", "one two").finish().text == "one two \n\n[1] The manual\n"
    assert workshop.run("cite", "one", "--pretty").stdout == "one\n\n[1] The manual\n"


@pytest.mark.parametrize(("keys", "status"), [("y\n", 0), ("\n", 1), ("\x04", 1)])
def test_a_prompt_confirms(workshop, keys, status):
    terminal = Terminal(workshop, "shred", "a").until("Shred a? [y/N] ").type(keys).finish()
    assert terminal.status == status
    assert terminal.text.endswith("Stopped, since you declined.\n" if status else "text  a\n")


def test_a_question_is_asked_again_after_a_slip(workshop):
    terminal = Terminal(workshop, "interview").until("How many? ").type("few\n")
    terminal.until("few\nHow many? ").type("12\n").finish()
    assert terminal.text == "One question.\nHow many? few\nHow many? 12\n12\n"


def test_a_form_is_asked_field_by_field(workshop):
    terminal = Terminal(workshop, "order").until("name: ").type("bolt\n")
    terminal.until("size (s/m) [s]: ").type("\n").until("gift (y/n) [n]: ").type("y\n").finish()
    assert terminal.text.endswith("name  bolt\nsize  s\ngift  yes\n")
