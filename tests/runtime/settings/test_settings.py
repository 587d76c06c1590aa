import json
import logging
import os
import subprocess
import tomllib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.harness import build
from verbset import OpError
from verbset.settings import folders
from verbset.settings.values import current

SPEC = """
verbset: 1
name: shelf-kit
handlers: shelf_kit_handlers
audit: {arguments: all}
settings:
  default_project:
    {type: string, format: uri, optional: true, normalize: "shelf_kit_handlers:project"}
  limit: {type: integer, minimum: 1, default: 10, description: How many.}
  loud: {type: boolean, default: false}
  origins: {type: array, items: string, default: []}
  ports: {type: array, items: integer, default: []}
  since: {type: string, format: date, optional: true}
  headers: {type: object, additionalProperties: {type: string, nullable: true}, default: {}}
  label: {type: string, optional: true}
  token: {type: string, optional: true, secret: true, normalize: "shelf_kit_handlers:token"}
ops:
  show:
    description: Show the project.
    reach: public
    effect: read
    args:
      project: {type: string, setting: default_project}
    returns: text
  echo:
    description: Give the label.
    reach: public
    effect: read
    args:
      label: {type: string, setting: label}
    returns: text
  spill: {description: Fail with the token., reach: public, effect: read, args: {crash: boolean}}
"""

HANDLERS = """
from verbset import OpFailed

def project(value):
    if " " in value:
        raise ValueError("a project's name has no space")
    return value if "://" in value else f"https://example.org/{value}"

def token(value):
    if not value.startswith("t-"):
        raise ValueError(f"{value} does not start with t-")
    return value

def echo(args, ctx):
    return args.label

def spill(args, ctx):
    raise (RuntimeError if args.crash else OpFailed)(f"refused {ctx.settings.token}")

def show(args, ctx):
    return f"{args.project} {ctx.settings.limit}"
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("settings"), SPEC, shelf_kit_handlers=HANDLERS)


@pytest.fixture
def file(built, tmp_path, monkeypatch):
    """The config file's path, for this process and for those that it starts."""
    folder = tmp_path / "config"
    monkeypatch.setenv("SHELF_KIT_CONFIG_DIR", str(folder))
    monkeypatch.setitem(built.env, "SHELF_KIT_CONFIG_DIR", str(folder))
    return folder / "config.toml"


@pytest.fixture
def now(built, file):
    built.load()
    from shelf_kit_api.app import APP

    return lambda: current(APP)


@pytest.fixture
async def client(built, file):
    async with built.load().Client() as client:
        yield client


def save(file, text):
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())


def test_an_argument_takes_the_given_value_then_the_environment_then_the_file(built, file):
    missing = built.run("show")
    assert missing.returncode == 2
    assert "default_project has no value" in missing.stderr

    env = {"SHELF_KIT_DEFAULT_PROJECT": "from-env"}
    saved = built.run("config", "set", "default-project", "from-file", env=env)
    assert saved.stdout == "https://example.org/from-file\n"
    assert "SHELF_KIT_DEFAULT_PROJECT is set, and overrides" in saved.stderr
    assert os.name != "posix" or file.stat().st_mode & 0o777 == 0o600

    assert built.run("show").stdout == "https://example.org/from-file 10"
    assert built.run("show", env=env).stdout == "https://example.org/from-env 10"
    assert built.run("show", "--project", "given", env=env).stdout == "given 10"

    got = built.run("config", "get", "default_project")
    assert got.stdout == "https://example.org/from-file\n"
    assert str(file) in got.stderr


def test_a_server_sees_a_change_at_once_and_publishes_no_value(built, file):
    save(file, 'default_project = "first"')
    with built.stdio() as server:
        listing = json.dumps(server.request("tools/list"))
        assert "first" not in listing
        assert "config" not in listing
        assert "first" in server.call("show")["result"]["content"][0]["text"]

        save(file, 'default_project = "later"')
        assert "later" in server.call("show")["result"]["content"][0]["text"]

        save(file, "default_project = ")
        failed = server.call("show")["result"]
        assert failed["isError"]
        assert str(file.parent) not in json.dumps(failed)


async def test_reading_creates_no_folder(client, file, now):
    now()
    await client("config_list")
    await client("config_get", {"name": "limit"})
    await client("config_unset", {"name": "limit"})
    await client("doctor")
    assert not file.parent.exists()


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("limit", "25", 25),
        ("limit", "25.0", 25),
        ("loud", "Yes", True),
        ("loud", "0", False),
        (
            "origins",
            "https://a.example, https://b.example",
            ["https://a.example", "https://b.example"],
        ),
        ("origins", "80", ["80"]),
        ("origins", '["a,b"]', ["a,b"]),
        ("ports", "80,443", [80, 443]),
        ("since", "2031-03-04", "2031-03-04"),
        ("headers", '{"a.b": "c"}', {"a.b": "c"}),
        ("label", "null", "null"),
        ("label", "[7, 8]", "[7, 8]"),
    ],
)
async def test_a_text_means_the_same_when_set_and_in_the_environment(
    client, monkeypatch, name, text, value
):
    await client("config_set", {"name": name, "value": text})
    stored = await client("config_get", {"name": name})
    assert (stored["value"], stored["origin"]) == (value, "file")

    monkeypatch.setenv(f"SHELF_KIT_{name.upper()}", text)
    assert await client("config_get", {"name": name}) == stored | {"origin": "environment"}


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=[*HealthCheck])
@given(st.text() | st.text("\x1b\x7f\r\n\t\"'\\e#=", max_size=6))
async def test_any_text_comes_back_as_it_was_set(client, now, text):
    await client("config_set", {"name": "label", "value": text})
    assert now().label == text


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("limit", "0", "limit must be at least 1"),
        ("limit", "many", "limit must be an integer"),
        ("limit", "NaN", "limit must be a finite number"),
        ("ports", "80,http", "ports at 1 must be an integer"),
        ("default-project", "two words", "a project's name has no space"),
        ("headers", '{"a": null}', "cannot be saved with a null"),
        ("limt", "3", 'did you mean "limit"?'),
    ],
)
async def test_a_bad_value_is_refused_and_changes_nothing(client, file, name, text, said):
    save(file, "limit = 3\n")
    with pytest.raises(OpError) as refusal:
        await client("config_set", {"name": name, "value": text})

    assert refusal.value.code == "invalid_arguments"
    assert said in refusal.value.detail
    assert file.read_text() == "limit = 3\n"


@pytest.mark.parametrize(
    "text",
    [
        'config_format = 1\ndefault_project = "é"\nlimit = 5\nsince = "2031-03-04"',
        "\ufeffdefault_project = 'é'\r\nlimit = 5\r\nsince = 2031-03-04\r\n",
        '# Mine.\n\n  default-project="é"   # short\n\tLimit = "5"\nsince = 2031-03-04',
    ],
)
async def test_a_file_as_a_person_saves_it(client, file, now, text):
    save(file, text)
    before = now()
    assert (before.default_project, before.limit) == ("https://example.org/é", 5)
    assert before.since.isoformat() == "2031-03-04"

    await client("config_set", {"name": "limit", "value": "6"})
    assert now() == before.model_copy(update={"limit": 6})


async def test_editing_keeps_comments_tables_line_ends_and_links(client, file, tmp_path):
    kept = tmp_path / "dotfiles.toml"
    kept.write_bytes(b'# Mine.\r\ndefault-project = "a"  # why\r\n\r\n[headers]\r\nx = "y"\r\n')
    file.parent.mkdir()
    file.symlink_to(kept)

    await client("config_set", {"name": "default_project", "value": "b"})
    await client("config_set", {"name": "limit", "value": "7"})

    assert file.is_symlink()
    assert b'# Mine.\r\ndefault-project = "https://example.org/b"  # why\r\n' in kept.read_bytes()
    assert tomllib.loads(kept.read_text()) == {
        "config_format": 1,
        "default-project": "https://example.org/b",
        "limit": 7,
        "headers": {"x": "y"},
    }


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("limit = 1\nlabel = plain words", "line 2"),
        ('label = "C:\\Users"', "single quotes"),
        ("limit = 5".encode("utf-16"), "Save it again as UTF-8"),
        ("config_format = 2", "Upgrade"),
        ("label = " + "[" * 50_000, "nested too deeply"),
        ("#" * 2_000_000, "larger than the limit"),
    ],
    ids=["bare", "backslash", "utf-16", "newer", "deep", "large"],
)
async def test_an_unusable_file_is_explained_and_never_overwritten(client, file, now, text, said):
    save(file, text)
    before = file.read_bytes()

    with pytest.raises(OpError, match=said):
        now()
    with pytest.raises(OpError, match=said) as refusal:
        await client("config_set", {"name": "limit", "value": "2"})
    assert str(file) in refusal.value.detail
    assert file.read_bytes() == before


@pytest.mark.parametrize("text", ["limit = 0", "limit = 2\nLIMIT = 3"])
async def test_config_mends_a_setting_that_stops_everything_else(client, file, now, text):
    save(file, text)
    with pytest.raises(OpError, match="config set limit VALUE"):
        now()

    listed = {own["name"]: own for own in (await client("config_list"))["settings"]}
    assert [name for name, own in listed.items() if "problem" in own] == ["limit"]

    await client("config_set", {"name": "limit", "value": "4"})
    assert now().limit == 4
    assert (await client("config_unset", {"name": "limit"}))["value"] == 10


async def test_a_misspelt_name_is_pointed_out_and_can_be_removed(client, file, now, caplog):
    save(file, "limmit = 5")
    assert now().limit == 10
    assert 'did you mean "limit"?' in caplog.text

    await client("config_unset", {"name": "limmit"})
    assert "limmit" not in file.read_text()


async def test_a_secret_is_shown_nowhere(client, now, caplog):
    caplog.set_level(logging.INFO, "verbset.audit")
    with pytest.raises(OpError) as refusal:
        await client("config_set", {"name": "token", "value": "hunter2"})

    shown = [
        refusal.value.document,
        await client("config_set", {"name": "token", "value": "t-hunter2"}),
        await client("config_get", {"name": "token"}),
        await client("config_list"),
        await client("doctor"),
    ]
    assert now().token == "t-hunter2"
    assert "config_set" in caplog.text
    assert "hunter2" not in json.dumps(shown) + caplog.text


@pytest.mark.parametrize("crash", [False, True])
async def test_a_handler_cannot_spill_a_secret(client, file, caplog, crash):
    save(file, 'token = "t-hunter2"')
    with pytest.raises(OpError) as failure:
        await client("spill", {"crash": crash})

    told = failure.value.detail + caplog.text
    assert "refused [secret]" in told
    assert "hunter2" not in told


async def test_an_argument_needs_only_its_own_setting(client, file):
    save(file, 'limit = 0\nlabel = "mine"')
    assert await client("echo") == "mine"


def test_a_handler_cannot_change_the_settings_of_the_next_call(now):
    now().origins.append("leak")
    assert now().origins == []


def test_writers_at_once_lose_nothing(built, file):
    wanted = {"limit": "3", "loud": "true", "label": "x", "ports": "1"}
    writers = [
        built.start("config", "set", *pair, stdout=subprocess.DEVNULL) for pair in wanted.items()
    ]
    assert [writer.wait() for writer in writers] == [0] * len(wanted)
    assert tomllib.loads(file.read_text()).keys() == {"config_format", *wanted}


@pytest.mark.parametrize("kind", ["config", "data", "cache", "live"])
def test_a_variable_moves_a_folder(kind, tmp_path, monkeypatch):
    folder = getattr(folders, kind)
    assert "shelf-kit" in str(folder("shelf-kit"))

    monkeypatch.setenv(f"SHELF_KIT_{kind.upper()}_DIR", str(tmp_path / "moved"))
    assert folder("shelf-kit") == tmp_path / "moved"
    assert not folder("shelf-kit").exists()
