"""The manual hangs together, names only what the program has, and its first steps work."""
import re
import subprocess

from harness import ENVIRONMENT, PROGRAM, ROOT, call, script_of, write

README = ROOT / "README.md"
PAGES = {path: path.read_text() for path in [README, *sorted(ROOT.glob("docs/*.md"))]}


def prose(text):
    return re.sub(r"^```.*?^```", "", text, flags=re.S | re.M)


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(PAGES[page]), re.M)}


def links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(PAGES[page]))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        yield page.parent / name if name else page, anchor


def follow(script, folder, **variables):
    done = subprocess.run(["bash", "-ec", script], cwd=folder, capture_output=True, text=True,
                          stdin=subprocess.DEVNULL, timeout=300, env=ENVIRONMENT | variables | {
                              "PATH": f"{PROGRAM.parent}:{ENVIRONMENT['PATH']}"})
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_every_link_leads_somewhere_and_the_readme_to_every_page():
    assert [(page.name, target.name, anchor) for page in PAGES for target, anchor in links(page)
            if not target.exists() or anchor and anchor not in anchors(target)] == []
    assert PAGES.keys() - {target for target, _ in links(README)} == {README}


def test_the_examples_have_only_commands_and_options_that_exist():
    typed = {}
    for text in PAGES.values():
        for command, rest in re.findall(r"(?:^|\$\()muniment (?:-C \S+ )?([a-z-]+)([^#|\n]*)",
                                        script_of(text).replace("\\\n", ""), re.M):
            unquoted = re.sub(r"'[^']*'|\"[^\"]*\"|&&.*", "", rest)
            typed.setdefault(command, set()).update(re.findall(r" (--[a-z-]+)", unquoted))

    assert len(typed) > 60
    for command, options in typed.items():
        known = re.findall(r"^  (?:-., )?(--[a-z-]+)", call(command, "-h").stdout.decode(), re.M)
        assert options - set(known) == set(), command


def test_the_readme_s_example(tmp_path):
    write(tmp_path / "Documents/terms.txt", "It is terminated for a material breach.")
    script = script_of(PAGES[README])
    script = script[script.index("muniment init"):script.index(" && muniment serve")]

    said = follow(script, tmp_path, HOME=str(tmp_path))

    assert "[terminated] for a [material breach]" in said and "Sound: " in said
    assert "no password was asked for" in said


def test_getting_started(tmp_path):
    write(tmp_path / "share/terms.txt", "It is terminated for a material breach.")
    settings, *steps = re.split(r"^## ", PAGES[ROOT / "docs/start.md"], flags=re.M)
    values = {"MUNIMENT_ARCHIVE": tmp_path / "archive", "SHARE": tmp_path / "share",
              "SAFE": tmp_path, "COPY": tmp_path / "copy"}
    assert re.findall(r"(\w+)=", script_of(settings)) == list(values)

    said = follow(script_of("".join(steps)), tmp_path, **values)

    assert "[terminated] for a [material breach]" in said
    assert "The production 'first' holds: 1 document" in said and "1  family\n" in said
