"""Rows as documents, from a real PostgreSQL and from SQLite files."""
import contextlib
import hashlib
import io
import json
import re
import signal
import sqlite3
import tarfile

import pytest

from apache import UNPACKED_LIBRARIES
from builders import rows
from crawling import counts, crawl, left_out, running, secret, state
from harness import ENVIRONMENT, ROOT, Item, files_under, wait_for, write
from postgres import Postgres, driver
from samples import noise, pdf, prose

WORDS = "Grüße 契約書 عقد 😀"


@pytest.fixture(scope="module")
def server():
    with Postgres() as postgres:
        yield postgres


@pytest.fixture(autouse=True)
def libraries(monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "LD_LIBRARY_PATH", UNPACKED_LIBRARIES["LD_LIBRARY_PATH"])


@pytest.fixture
def postgres(server):
    server.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public;"
               "GRANT USAGE ON SCHEMA public TO PUBLIC")
    return server


class Sqlite:
    def __init__(self, path):
        self.path = path

    def sql(self, text, *values):
        with contextlib.closing(sqlite3.connect(self.path, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(text, values) if values else connection.executescript(text)


@pytest.fixture
def sqlite(tmp_path):
    return Sqlite(tmp_path / "shop.db")


def add(archive, database, table, *options, name="rows", odbc=False):
    """Gives the source's address."""
    if isinstance(database, Postgres):
        how = (f"odbc://crm/{table}", "--connection", database.connection, "--user", database.user,
               "--password", secret(archive, database.password))
    elif odbc:
        how = (f"odbc://shop/{table}", "--connection",
               f"Driver={driver('libsqlite3odbc')};Database={database.path};NoCreat=1;StepAPI=1")
    else:
        how = (f"{database.path}/{table}", "--kind", "database")
    archive.run("source", "add", name, *how, *options)
    return how[0]


def columns(archive, path):
    content = Item(archive, path).content
    if not content.startswith(b"{"):
        content = tarfile.open(fileobj=io.BytesIO(content)).extractfile("muniment-row.json").read()
    return json.loads(content)["columns"]


def failure(archive, *words):
    """The cause of a crawl that fails as a whole, and takes nothing for gone."""
    done = archive.run("crawl", *words, "--json", status=1)
    assert counts(json.loads(done.stdout)) == {"failed": 1}
    return done.stderr.decode()


@pytest.mark.parametrize("which", ["postgres", "sqlite", "odbc"])
def test_changes_ties_late_commits_and_deletions_are_all_seen(archive, request, which):
    database = request.getfixturevalue("sqlite" if which == "odbc" else which)
    database.sql(f"""
        CREATE TABLE orders(year int, no text, "Nöte" text, serial bigint, PRIMARY KEY (year, no));
        INSERT INTO orders VALUES (2024, 'a', '{WORDS}', 9), (2024, 'A', '', 10),
            (2024, 'x/../y', 'old', 11), (2025, 'tie', 'first', 20), (2025, '', 'first', NULL)""")
    top = add(archive, database, "orders", "--change-column", "SERIAL", odbc=which == "odbc")
    assert counts(crawl(archive)) == {"stored": 5}
    assert columns(archive, f"{top}/2024/a") == {"year": "2024", "no": "a", "Nöte": WORDS,
                                                 "serial": "9"}
    assert archive.only("契約書 AND property.note:grüße")["path"] == f"{top}/2024/a"
    assert counts(crawl(archive)) == {"unchanged": 2}

    database.sql("""UPDATE orders SET "Nöte" = 'second' WHERE year = 2025;
                    DELETE FROM orders WHERE no = 'x/../y'""")
    assert counts(crawl(archive)) == {"stored": 2, "vanished": 1}
    assert state(archive, f"{top}/2024/x%2F..%2Fy") == "vanished"

    database.sql("""INSERT INTO orders VALUES (2023, 'late', 'behind', 12);
                    UPDATE orders SET "Nöte" = NULL WHERE no = 'A'""")
    assert counts(crawl(archive)) == {"stored": 1, "unchanged": 2}
    assert counts(crawl(archive, "--full")) == {"stored": 1, "unchanged": 4}
    assert [json.loads(archive.get(row["id"]))["columns"]["Nöte"]
            for row in archive.rows("history", f"{top}/2024/A")] == ["", None]


def test_the_manuals_source_gives_fields_attachments_and_readers(archive, postgres, tmp_path):
    scan, large, text = pdf("forty lanterns"), noise(300_000), prose(60_000) + " lastword 😀"
    postgres.sql(f"""
        CREATE TABLE people(id int, login text);
        INSERT INTO people VALUES (1, 'ana'), (2, 'bo');
        CREATE TABLE tickets(id int, owner_id int, kind text, subject text, body text,
            amount numeric, ratio float8, big bigint, done boolean, scan bytea, scan_name text,
            other bytea, updated timestamptz);
        INSERT INTO tickets VALUES
            (1, 1, 'complaint', 'Broken lamp', '<p>in<b>voice</b> wrong</p>',
             12345678901234567890.123456789010, 0.1::float8 + 0.2, 9223372036854775807, true,
             '\\x{scan.hex()}', 'C:\\scans\\bill.pdf', '\\x00ff', '2024-03-01 10:00:00.123456+01'),
            (2, 2, 'complaint', 'Long', '{text}', NULL, NULL, 7, false, '', NULL,
             '\\x{large.hex()}', '2024-04-01 00:00Z'),
            (3, 2, 'praise', 'Nice', '', 0, 0, 0, NULL, NULL, NULL, NULL, NULL)""")
    (source,) = re.findall(r"```ini\n(.*?)```", (ROOT / "docs/databases.md").read_text(), re.S)
    source = re.sub("Driver=.*", postgres.connection, source) + "date column = updated\n"
    source = source.replace("file /etc/muniment/crm", secret(archive, postgres.password))
    write(archive.path / "config/fields.conf",
          "changed = date: updated\ncount = number: owner_id\n")
    archive.run("config", "apply")
    archive.run("source", "add", "crm", "--file", write(tmp_path / "crm.source", source))
    assert "2 rows of 14 columns in PostgreSQL" in archive.printed("source", "test", "crm")
    assert archive.summary("source", "survey", "crm")["documents"] == 2
    assert counts(crawl(archive)) == {"stored": 2}

    first = columns(archive, "odbc://crm/tickets/1")
    assert [first[name] for name in ("amount", "ratio", "big", "done", "other", "updated")] == [
        "12345678901234567890.123456789010", "0.30000000000000004", "9223372036854775807", "true",
        {"hex": "00ff"}, "2024-03-01 09:00:00.123456+00"]
    row = archive.only("title:lamp AND invoice AND changed<2024-03-02 AND count<2")
    assert (row["custodian"], row["date"]) == ("ana", "2024-03-01T09:00:00Z")
    child = archive.only("lanterns")
    assert (child["name"], child["parent"]) == ("bill.pdf", row["id"])
    assert archive.get(child["id"]) == scan
    long = Item(archive, archive.only("lastword")["id"])
    assert text in long.text and [each.content for each in long.inside()] == [large]

    archive.run("user", "add", "ana", "--role", "employee", "--account", "ana",
                "--password-file", write(tmp_path / "typed", "a long enough password\n"))
    assert archive.names("complaint OR lanterns", "--as-user", "ana") == ["1", "bill.pdf"]
    with postgres.transaction("UPDATE tickets SET body = 'tardy', updated = '2024-03-02' "
                              "WHERE id = 1"):
        assert counts(crawl(archive)) == {"unchanged": 1}
    assert crawl(archive)["stored"] == archive.count("tardy") == 1
    postgres.sql("UPDATE people SET login = 'cy' WHERE id = 1")
    assert crawl(archive)["stored"] == 1
    assert archive.names("complaint OR lanterns", "--as-user", "ana") == []
    assert not any(b"d}{x" in path.read_bytes() for path in files_under(archive.path))
    assert "d}{x" not in archive.printed("source", "show", "crm")


def test_odd_values_and_readers_in_sqlite(archive, sqlite, tmp_path):
    sqlite.sql('CREATE TABLE "a""b"(id PRIMARY KEY, "former path", who, made)')
    for row in ((b"\0\1", 0.1, "ana; group: Sales", 1709287200),
                ("..", "before\0behind", "*;DENY:ana", "2024-03-01 10:00"),
                ("'; DROP TABLE t; --", None, None, "1 March"), ("50%25", 2 ** 63 - 1, "", None),
                ("commas", None, "*; deny:ana, deny:bo", None)):
        sqlite.sql('INSERT INTO "a""b" VALUES (?, ?, ?, ?)', *row)
    sqlite.sql('INSERT INTO "a""b" VALUES (5, CAST(? AS TEXT), NULL, NULL)',
               "Le café de la société était fermé à Noël".encode("latin-1"))
    top = add(archive, sqlite, 'a"b', "--readers-column", "who", "--date-column", "made")
    before = sqlite.path.read_bytes()
    report = crawl(archive)
    assert counts(report) == {"stored": 6} and "some rows have no date" in report["note"]
    assert sqlite.path.read_bytes() == before
    assert archive.names("date:2024-03-01") == ["%2E%2E", "0x0001"]
    assert archive.names("behind OR société OR 9223372036854775807") == ["%2E%2E", "5", "50%2525"]
    assert columns(archive, f"{top}/0x0001")["former path"] == "0.1"
    assert archive.count("path:9223372036854775807") == 0
    for user, group, found in ("ana", "x", ["0x0001"]), ("bo", "sales", ["%2E%2E", "0x0001"]):
        archive.run("user", "add", user, "--role", "employee", "--account", user, "--group", group,
                    "--password-file", write(tmp_path / "typed", "a long enough password\n"))
        assert archive.names("id", "--as-user", user) == found


def test_a_column_cannot_pass_for_the_essence(archive, sqlite):
    sqlite.sql('CREATE TABLE t(id PRIMARY KEY, "essence hash", note);'
               "INSERT INTO t VALUES (1, 'same', 'first')")
    archive.ingest(f"{sqlite.path}/t", "--kind", "database")
    sqlite.sql("UPDATE t SET note = 'second'")
    assert archive.ingest(f"{sqlite.path}/t", "--kind", "database")["stored"] == 1


def test_a_file_that_only_starts_as_a_row_hides_nothing(read):
    odd, cut, more = read({
        "a.json": rows.row({"id": {"other": "smuggled"}}),
        "b.tar": rows.row({"id": {"member": "a", "sha256": ""}}, a=b"long " * 999)[:2000],
        "c.tar": rows.row({"id": "1"}, extra=b"smuggled")})
    assert "smuggled" in odd.text and cut.reason == more.reason == "corrupt"


def test_keys_that_are_double_or_null_fail_and_overwrite_nothing(archive, sqlite):
    sqlite.sql("CREATE TABLE t(id, note); INSERT INTO t VALUES (1, 'one'), (2, 'two'), (3, 'x')")
    top = add(archive, sqlite, "t")
    assert "no primary key" in failure(archive)
    archive.run("source", "change", "rows", "--key-columns", "nmae")
    assert "no column 'nmae', only: id, note" in failure(archive)
    archive.run("source", "change", "rows", "--key-columns", "id")
    assert counts(crawl(archive)) == {"stored": 3}

    sqlite.sql("INSERT INTO t(rowid, id, note) VALUES (-1, 1, 'usurper');"
               "UPDATE t SET id = NULL WHERE id = 3")
    assert len(archive.rows("source", "test", "rows")[0]["warnings"]) == 3
    assert counts(crawl(archive, status=1)) == {"unchanged": 1, "failed": 2}
    failed = left_out(archive, "failed")
    assert "several rows" in failed[f"{top}/1"] and "1 row has a key" in failed[f"{top}/%00NULL"]
    assert archive.count("usurper") == 0

    sqlite.sql("DELETE FROM t")
    assert "--allow-empty" in failure(archive)
    assert counts(crawl(archive, "--allow-empty")) == {"vanished": 3}


def test_a_locked_missing_or_damaged_file_takes_nothing_for_gone(archive, sqlite):
    sqlite.sql("CREATE TABLE t(id INTEGER PRIMARY KEY, note);"
               "INSERT INTO t VALUES (1, 'a'), (2, 'b')")
    assert archive.ingest(f"{sqlite.path}/t", "--kind", "database")["stored"] == 2
    add(archive, sqlite, "low", "--sql", "SELECT * FROM t -- all; of them\nWHERE id = 1;",
        "--key-columns", "id", name="low")
    add(archive, sqlite, "t", "--rules", "exclude 2")
    assert counts(crawl(archive, "low")) == {"stored": 1}
    assert counts(crawl(archive, "rows")) == {"stored": 1, "excluded": 1}
    archive.run("source", "change", "low", "--timeout", "1 second")
    with contextlib.closing(sqlite3.connect(sqlite.path, isolation_level=None)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        assert re.search("locked|timeout", failure(archive, "low"))
    sqlite.path.write_bytes(noise(8192))
    assert "not a database" in failure(archive, "rows")
    sqlite.path.unlink()
    assert "No such file" in failure(archive, "rows") and not sqlite.path.exists()


@pytest.mark.parametrize("options, cause", [
    (("--sql", "DELETE FROM t RETURNING *"), "only reads"),
    (("--sql", "SELECT 1; DELETE FROM t"), "one statement"),
    (("--sql", "SELECT 1) q; DELETE FROM t; SELECT * FROM (SELECT 1"), "brackets"),
    (("--connection", "Server=db;Pwd = hunter2"), "no secret"),
    (("--connection", "Server=db;SecretAccessKey=hunter2"), "no secret"),
    (("--connection", "Server={db"), "NAME=VALUE"),
    (("--login", "ntlm", "--user", "a"), "no other login"),
    (("--proxy", "http://127.0.0.1:1"), "does not go with"),
])
def test_what_would_write_leak_or_be_ignored_is_refused(archive, options, cause):
    said = archive.refusal("source", "add", "crm", "odbc://crm/t", *options)
    assert cause in said and "hunter2" not in said


def test_postgres_is_not_written_to_and_a_wrong_password_is_tried_once(archive, postgres):
    postgres.sql("""
        CREATE TABLE t(id int PRIMARY KEY); INSERT INTO t VALUES (1), (2);
        CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM t RETURNING id' LANGUAGE sql""")
    add(archive, postgres, "t", "--key-columns", "id", "--sql", "SELECT wipe() AS id")
    assert "read-only transaction" in failure(archive)
    archive.run("source", "change", "rows", "--connection",
                f"{postgres.connection};UseDeclareFetch=1;ReadOnly=0")
    assert "read-only transaction" in failure(archive)
    archive.run("source", "change", "rows", "--sql",
                "WITH d AS (DELETE FROM t RETURNING id) SELECT * FROM d")
    assert "data-modifying" in failure(archive)
    assert postgres.sql("SELECT count(*) FROM t") == "2"

    archive.run("source", "change", "rows", "--sql", "", "--key-columns", "")
    postgres.sql("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (id = 1)")
    assert "row-level security" in failure(archive)

    archive.run("source", "change", "rows", "--start", "odbc://crm/t", "--start", "odbc://crm/u",
                "--password", secret(archive, "x};y{"))
    before = postgres.log.read_text().count("authentication failed")
    assert 'authentication failed for user "archive"' in archive.warned("crawl", status=1)
    assert postgres.log.read_text().count("authentication failed") == before + 1


def test_a_change_value_reaches_the_server_only_as_a_parameter(archive, postgres):
    postgres.sql("CREATE TABLE t(id int PRIMARY KEY, stamp text);"
                 "INSERT INTO t VALUES (1, 'a'), (2, $$z'); marker; --$$)")
    add(archive, postgres, "t", "--change-column", "stamp")
    crawl(archive)
    postgres.sql(f"ALTER USER {postgres.user} SET log_statement = 'all'")
    assert counts(crawl(archive)) == {"unchanged": 1}
    postgres.sql(f"ALTER USER {postgres.user} RESET log_statement")
    lines = [line for line in postgres.log.read_text().splitlines() if "marker" in line]
    assert lines and all("arameters: $1 = " in line for line in lines)


def test_a_data_source_by_name_and_a_table_in_a_schema(archive, postgres, tmp_path):
    postgres.sql('CREATE TABLE "Täble"(id uuid PRIMARY KEY); '
                 'INSERT INTO "Täble" VALUES (gen_random_uuid())')
    ini = write(tmp_path / "odbc.ini", "[Crm]\n" + postgres.connection.replace(";", "\n").replace(
        "Server=", "Servername=") + "\nUseDeclareFetch=1\n")
    user, password = "a;Uid=owner", "p;w}d={x}};Server=ü%41+ q"
    postgres.sql(f"""CREATE USER "{user}" PASSWORD '{password}' IN ROLE pg_read_all_data""")
    assert archive.ingest("odbc://Crm/public.Täble", "--user", user, "--password-file",
                          write(tmp_path / "typed", password),
                          env={"ODBCINI": str(ini)})["stored"] == 1


def test_no_name_or_account_becomes_an_attribute_or_sql(archive, sqlite, tmp_path, monkeypatch):
    """This driver ignores braces. The low bytes of Ļ, Ľ, Ž and Ģ are those of ; = } and a quote."""
    sqlite.sql('CREATE TABLE t(id PRIMARY KEY); INSERT INTO t VALUES (1);'
               'CREATE VIEW "Товары" AS SELECT id FROM t')
    own = f"Driver={driver('libsqlite3odbc')}\nDatabase={sqlite.path}\nNoCreat=1\n"
    monkeypatch.setitem(ENVIRONMENT, "ODBCINI",
                        str(write(tmp_path / "odbc.ini", f"[My Shop]\n{own}[Default]\n{own}")))
    away, attributes = f"x;Database={tmp_path}/absent.db;y", own.replace("\n", ";")
    for number, (address, options, said) in enumerate([
            ("My Shop/t", ("--user", away, "--password", secret(archive, away)), "works: 1 row"),
            ("My Shop/Товары", ("--key-columns", "id"), "works: 1 row"),
            ("shpo/t", (), "no data source 'shpo', only: My Shop"),
            ("My Shop/tĢ WHERE 0) q --😀", ("--key-columns", "id"), "lists no table"),
            ("My Shop/emoji", ("--sql", "SELECT * FROM t WHERE id != '😀'"), "U+1F600"),
            ("Default/t", ("--sql", "SELECT 1 AS id"), "a query needs 'key columns'"),
            ("a/t", ("--connection", attributes, "--password", secret(archive, away)), "for PWD"),
            ("b/t", ("--connection", attributes, "--user", "xĻDriverĽabsent"), "for UID"),
            ("c/t", ("--connection", attributes, "--user", "; Ž Driver=absent"), "for UID")]):
        archive.run("source", "add", f"s{number}", f"odbc://{address}", *options)
        assert said in archive.printed("source", "test", f"s{number}", status=None)
    for name in "shop;Database=other", "shop%3BDatabase=other", "shop#2":
        assert "odbc://DSN/NAME" in archive.refusal("source", "add", "more", f"odbc://{name}/t")


@pytest.mark.parametrize("ending", ["kill", "cut", pytest.param("stop", marks=pytest.mark.full)])
def test_a_crawl_that_ends_halfway_loses_nothing(archive, postgres, ending):
    """The query waits at its 1,000th row for a lock that the test holds, but not in a listing."""
    postgres.sql("""
        CREATE TABLE t(id int PRIMARY KEY, serial int);
        INSERT INTO t VALUES (0, 0), (9999, 0);
        CREATE FUNCTION gate(id int) RETURNS text STABLE LANGUAGE plpgsql AS $$ BEGIN
            IF id = 1000 THEN PERFORM pg_advisory_xact_lock(1); END IF;
            RETURN repeat('word ', 40); END $$""")
    add(archive, postgres, "t", "--sql", "SELECT *, gate(id) FROM t", "--key-columns", "id",
        "--change-column", "serial")
    crawl(archive)
    postgres.sql("DELETE FROM t WHERE id = 0;"
                 "INSERT INTO t SELECT n, n FROM generate_series(1, 1100) n")
    waiting = "FROM pg_locks WHERE NOT granted"
    with (postgres.transaction("SELECT pg_advisory_xact_lock(1)"),
          running(archive, "crawl") as process):
        wait_for(lambda: postgres.sql(f"SELECT count(*) {waiting}") == "1")
        wait_for(lambda: archive.run("history", "odbc://crm/t/1", status=None).returncode == 0)
        if ending == "cut":
            postgres.sql(f"SELECT pg_terminate_backend(pid) {waiting}")
        else:
            process.send_signal(signal.SIGKILL if ending == "kill" else signal.SIGTERM)
        assert process.wait() != 0
    assert ending != "cut" or "terminating connection" in process.said
    assert state(archive, "odbc://crm/t/0") == "current"
    report = crawl(archive)
    assert (report["seen"], report["vanished"]) == (1101, 1) and 0 < report["stored"] < 1100
    assert archive.count("word") == 1102


@pytest.mark.full
def test_a_large_attachment_comes_whole_in_parts(archive, postgres):
    postgres.sql("CREATE TABLE t AS SELECT 1 AS id, "
                 "decode(repeat(md5('a') || '00', 3000000), 'hex') AS content")
    add(archive, postgres, "t", "--key-columns", "id")
    crawl(archive)
    whole = (hashlib.md5(b"a").digest() + b"\0") * 3_000_000
    assert archive.only("name:content")["sha256"] == hashlib.sha256(whole).hexdigest()
