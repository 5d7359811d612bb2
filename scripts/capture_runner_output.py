"""Runs real test runners and checkers on tiny projects, and keeps what they print for the tests.

    python scripts/capture_runner_output.py [PROJECT…]

Needs each project's programs on PATH. For the JavaScript ones, NODE_MODULES names a folder that
has jest, vitest, mocha, typescript and eslint; for Gradle, JUNIT names JUnit 4's jars.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TARGET = Path(__file__).parents[1] / "tests" / "evidence" / "runner_output.json"

# In each file, ANSWER becomes 4 for the good state, 5 for the failing one, and a fault that no
# compiler or checker lets pass for the broken one. Two tests pass, and one is skipped.
PYTHON = {
    "calc.py": "def four() -> int:\n    return ANSWER\n",
    "test_calc.py": """import unittest

import calc


class Calc(unittest.TestCase):
    def test_one(self):
        self.assertEqual(1, 1)

    def test_sum(self):
        self.assertEqual(calc.four(), 4)

    @unittest.skip("later")
    def test_later(self):
        pass
""",
    "Makefile": "test:\n\tpytest -q\ncheck:\n\truff check .\n\tmypy calc.py\n\tpytest -q\n",
    "tox.ini": "[tox]\nskipsdist = true\n[testenv]\nallowlist_externals = *\ncommands = pytest\n",
}
JS_TESTS = """it("one", () => assert.equal(1, 1));
it("sum", () => assert.equal(ANSWER, 4));
it.skip("later", () => {});
"""
REQUIRE = 'const assert = require("node:assert");\n'
JAVASCRIPT = {
    "package.json": '{"scripts": {"test": "jest a.test.js", "build": "tsc --noEmit calc.ts"}}',
    "a.test.js": REQUIRE + JS_TESTS,
    "b.spec.mjs": 'import assert from "node:assert";\nimport { it } from "vitest";\n' + JS_TESTS,
    "c.js": REQUIRE + 'const { it } = require("node:test");\n' + JS_TESTS,
    "calc.ts": "export const four: number = ANSWER;\n",
    "calc.js": "export const four = ANSWER;\n",
    "eslint.config.mjs": 'export default [{ rules: { "no-undef": "error" } }];\n',
}
GO = {
    "go.mod": "module calc\n\ngo 1.20\n",
    "calc.go": "package calc\n\nfunc Four() int { return ANSWER }\n",
    "empty/empty.go": "package empty\n",
    "calc_test.go": """package calc
import "testing"
func TestOne(t *testing.T) {}
func TestSum(t *testing.T) { if Four() != 4 { t.Fatal("wrong") } }
func TestLater(t *testing.T) { t.Skip() }
""",
}
RUST = {
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": """pub fn four() -> i32 { ANSWER }
#[test] fn one() {}
#[test] fn sum() { assert_eq!(four(), 4) }
#[test] #[ignore] fn later() {}
""",
}
JAVA = {
    "src/main/java/Calc.java": "public class Calc { static int four() { return ANSWER; } }\n",
    "src/test/java/CalcTest.java": """import org.junit.*;
public class CalcTest {
  @Test public void one() {}
  @Test public void sum() { Assert.assertEquals(4, Calc.four()); }
  @Ignore @Test public void later() {}
}
""",
    "build.gradle": """apply plugin: 'java'
dependencies { testImplementation files(System.getenv('JUNIT').split(':')) }
""",
}
PLUGINS = {"resources": "3.3.1", "compiler": "3.13.0", "surefire": "3.2.5"}
MAVEN = {
    path: text.replace("org.junit.*", "org.junit.jupiter.api.*")
    .replace("Assert.", "Assertions.")
    .replace("@Ignore", "@Disabled")
    for path, text in JAVA.items()
} | {
    "pom.xml": """<project><modelVersion>4.0.0</modelVersion><groupId>demo</groupId>
<artifactId>calc</artifactId><version>1</version><properties>
<maven.compiler.release>17</maven.compiler.release></properties>
<dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
<version>5.10.2</version></dependency></dependencies><build><plugins>"""
    + "".join(
        f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
        for name, version in PLUGINS.items()
    )
    + "</plugins></build></project>"
}
PROJECTS = {
    "python": (
        PYTHON,
        ("pytest", "python -m pytest -q", "uv run --no-project pytest -v", "python -m unittest"),
        ("make test", "make check", "tox", "ruff check .", "mypy calc.py", "pytest -k nothing"),
    ),
    "javascript": (
        JAVASCRIPT,
        ("npx jest a.test.js", "npm test", "npx vitest run b.spec", "npx mocha a.test.js"),
        ("node --test c.js", "node --test --test-reporter spec c.js", "npx eslint calc.js"),
        ("npx tsc --noEmit calc.ts", "npm run build"),
    ),
    "go": (GO, ("go test ./...", "go test -v ./...", "go build ./...", "go vet ./...")),
    "rust": (RUST, ("cargo test", "cargo test -q", "cargo build", "cargo test nothing")),
    "maven": (MAVEN, ("mvn --offline --batch-mode test",)),
    "gradle": (JAVA, ("gradle --offline --no-daemon test",)),
}


def capture(name: str) -> list[dict[str, object]]:
    files, *groups = PROJECTS[name]
    found = []
    for state, answer in (("good", "4"), ("failing", "5"), ("broken", "missing")):
        folder = Path(tempfile.mkdtemp())
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text.replace("ANSWER", answer))
        if name == "javascript":
            (folder / "node_modules").symlink_to(os.environ["NODE_MODULES"])
        for command in (command for group in groups for command in group):
            done = subprocess.run(
                ["bash", "-c", f"{command} 2>&1"], cwd=folder, capture_output=True, text=True
            )
            output = done.stdout.replace(str(folder), "project")
            output = re.sub(r"(?m)^.*(?:Download|https?://).*\n", "", output)
            output = re.sub(r"(?<![\w.])/(?:[\w.@+-]+/)+", "/path/", output)
            found.append(
                {"command": command, "state": state, "exit_code": done.returncode, "output": output}
            )
        shutil.rmtree(folder)
    return found


if __name__ == "__main__":
    kept = json.loads(TARGET.read_text()) if TARGET.exists() else {}
    kept |= {name: capture(name) for name in sys.argv[1:] or PROJECTS}
    TARGET.write_text(json.dumps(kept, indent=1, ensure_ascii=False) + "\n")
