"""The runner, with programs written by hand and a toy engine that is only an extension."""

import json
import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zipfile import ZipFile

import httpx
import openai
import pytest

from agentic_tck._checking.registry import checks_of
from agentic_tck._drivers.description import driver_for
from agentic_tck._drivers.java import maven
from agentic_tck._drivers.java.cache import cached
from agentic_tck._drivers.java.class_path import class_path_of
from agentic_tck._drivers.java.driver import JavaDriver, command_for
from agentic_tck._drivers.java.engine import JavaEngine

pytestmark = pytest.mark.java

KEY = "sk-0123456789-hush-hush"
TOY = """
package toy;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.*;
public class Toy implements Extension {
    private String seen = "";
    void see(@Observes ProcessAnnotatedType<?> event) {
        seen += event.getAnnotatedType().getJavaClass().getSimpleName();
        if (seen.contains("Thrown")) throw new DefinitionException("thrown");
        if (seen.contains("Unlinked")) throw new NoClassDefFoundError("a/Library");
        if (Boolean.getBoolean("toy.fails")) throw new Error(System.getProperty("toy.key"));
    }
    void check(@Observes AfterDeploymentValidation event) {
        if (seen.contains("Added")) event.addDeploymentProblem(new IllegalStateException("added"));
    }
}
"""
PROGRAM = """
package sample;
import agentic.tck.*;
import jakarta.json.*;
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;
public class Case {
    MEMBERS
    static Object body() throws Exception { BODY }
    public static JsonObject run() throws Exception {
        return Json.createObjectBuilder().add("result", "" + body()).build();
    }
}
"""


class Runner:
    def __init__(self, engine, folder, jdk):
        self.log = folder / f"{id(self)}.log"
        command, environment = command_for(engine, class_path_of(engine, folder, jdk), jdk)
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                command, env=environment, stdin=-1, stdout=-1, stderr=log, encoding="utf-8"
            )
        self.ask(command="start", version=1)

    def send(self, **request):
        print(json.dumps(request), file=self.process.stdin, flush=True)

    def ask(self, **request):
        self.send(**request)
        return json.loads(self.process.stdout.readline())

    def request(self, body, members=""):
        source = PROGRAM.replace("MEMBERS", members).replace("BODY", body)
        return {"command": "run", "number": 1, "case": {"big": 10**2000}, "source": source}

    def run(self, body, members=""):
        answer = self.ask(**self.request(body, members))
        return answer["observation"]["result"] if "observation" in answer else answer

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.kill()


@pytest.fixture(scope="module")
def folder(tmp_path_factory, payara):
    """With Payara's libraries, and a name that trips careless quoting and encoding."""
    folder = tmp_path_factory.mktemp("toy") / 'zoë\'s "engine" [1]'
    (folder / "lib").mkdir(parents=True)
    for number, jar in enumerate(payara.class_path):
        (folder / "lib" / f"{number:02}-{jar.name}").symlink_to(jar)
    (folder / "Toy.java").write_text(TOY)
    return folder


def toy(**changes):
    settings = {"toy.url": "{model}/v1", "toy.key": KEY}
    usual = {"classpath": ("lib/*",), "sources": (".",), "extensions": ("toy.Toy",)}
    return JavaEngine(**usual | {"settings": settings} | changes)


@pytest.fixture(scope="module")
def runner(folder, jdk):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOY_PROVIDER", "a real one")
        patch.setenv("JAVA_TOOL_OPTIONS", "-Dtoy.tool=set")
        runner = Runner(toy(), folder, jdk)
    with runner:
        yield runner


def test_the_details_name_versions_and_no_path(payara):
    details = dict(payara.implementation.details)
    assert re.fullmatch(r"\d\d[\w.+-]*", details.pop("jdk"))
    assert details == {
        "api": "1.0.0-M1",
        "handler": "HandleException",
        "container": "Weld SE (Core) 6.0.4.Final",
        "json": "Eclipse Parsson 1.1.7",
        "validation": "Hibernate Validator Engine 9.0.1.Final",
    }


def test_a_case_gets_nothing_of_the_environment_or_the_protocols_streams(runner):
    body = """System.out.println("{noise"); return System.getenv("TOY_PROVIDER")
        + System.getProperty("toy.tool") + System.in.read();"""
    assert runner.run(body) == "nullnull-1"
    assert "{noise" in runner.log.read_text()


def test_any_text_comes_back_whole(runner):
    assert runner.run(r'return "é😀\n\0\ud800";') == "é😀\n\0\ud800"


def test_a_case_that_fails_is_an_error_and_the_next_one_runs(runner):
    assert "does not compile: line 10: cannot find symbol" in runner.run("return absent;")["error"]
    failed = runner.run('throw new AssertionError("outer", new Exception("inner"));')["error"]
    assert re.search("AssertionError: outer; caused by java.lang.Exception: inner$", failed)
    assert runner.run("return 1;") == "1"


def test_the_compiler_remembers_nothing_of_an_earlier_case(runner):
    body = "return Value.N + Value.class.getSuperclass().getSimpleName();"
    assert runner.run(body, "record Value() { static final int N = 1; }") == "1Record"
    assert runner.run(body, "enum Value { ; static final long N = 2; }") == "2Enum"
    assert "cannot find symbol" in runner.run(body)["error"]


def test_class_files_are_resources_and_keep_the_names_of_parameters(runner):
    body = """var file = Thread.currentThread().getContextClassLoader()
            .getResourceAsStream("sample/Case$Inner.class");
        return Integer.toHexString(new java.io.DataInputStream(file).readInt())
            + Inner.class.getDeclaredMethods()[0].getParameters()[0].getName();"""
    assert runner.run(body, "interface Inner { void take(int named); }") == "cafebabenamed"


@pytest.mark.parametrize(
    ("name", "members", "is_refused"),
    [
        ("Thrown", "", True),
        ("Added", "", True),
        ("Unlinked", "", False),
        ("Unsatisfied", "@jakarta.inject.Inject Runnable absent;", False),
    ],
)
def test_only_the_engine_refuses_a_deployment(runner, name, members, is_refused):
    body = f"try {{ return Engine.boot({name}.class); }} catch (Engine.Refused e) {{ return 0; }}"
    answer = runner.run(body, f"public static class {name} {{ {members} }}")
    assert answer == "0" if is_refused else "org.jboss.weld" in answer["error"]


def test_nothing_of_a_case_outlives_it_even_if_it_throws(runner):
    members = """
        public static class Thrown {}
        @jakarta.enterprise.context.ApplicationScoped public static class Bean {
            void touch() {}
            @jakarta.annotation.PreDestroy void end() { System.setProperty("ended", "yes"); }
        }"""
    messy = """
        var loader = Case.class.getClassLoader();
        System.getProperties().put("loader", new WeakReference<>(loader));
        Engine.boot(Bean.class).select(Bean.class).get().touch();
        org.eclipse.microprofile.config.ConfigProvider.getConfig();
        ModelServer.answerWith(messages -> "stale");
        var local = new ThreadLocal<Object>();
        System.getProperties().put("local", local);
        local.set(loader);
        var started = new CountDownLatch(1);
        new Thread(() -> {
            try { started.countDown(); Thread.sleep(600_000); } catch (InterruptedException e) {}
        }).start();
        started.await();
        return Engine.boot(Thrown.class);"""
    assert "Refused" in runner.run(messy, members)["error"]
    after = """
        var loader = (WeakReference<?>) System.getProperties().get("loader");
        for (int i = 0; i < 50 && loader.get() != null; i++) { System.gc(); Thread.sleep(50); }
        return System.getProperty("ended") + " " + loader.get();"""
    assert runner.run(after) == "yes null"


def test_a_key_that_an_engine_repeats_is_hidden(runner):
    key = 'System.getProperty("toy.key")'
    assert runner.run(f'return {key}.equals("{KEY}") + {key};') == "true***"
    failed = runner.run(f'System.err.println("is " + {key}); throw new Exception({key});')
    assert failed["error"] == "java.lang.Exception: ***"
    assert "is ***" in runner.log.read_text()


@pytest.fixture
def model(runner, tmp_path):
    """A client of the model of a case that lasts as long as the test. It pairs requests off."""
    url = runner.run('return System.getProperty("toy.url");')
    flag = tmp_path / "serving"
    body = f"""
        var pair = new CyclicBarrier(2);
        ModelServer.answerWith(messages -> {{
            try {{
                if (messages.getLast().text().equals("pair")) pair.await(20, TimeUnit.SECONDS);
            }} catch (Exception alone) {{ return "alone"; }}
            return messages.stream().map(it -> it.role() + ":" + it.text().charAt(0)).toList() + "";
        }});
        var flag = new java.io.File({json.dumps(str(flag))});
        flag.createNewFile();
        while (flag.exists()) Thread.sleep(10);
        return 0;"""
    runner.send(**runner.request(body))
    deadline = time.monotonic() + 60
    while not flag.exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client
    flag.unlink()
    runner.process.stdout.readline()


def test_the_model_speaks_three_forms_at_once_and_fails_for_good(model):
    def post(path, text, **more):
        return model.post(path, json={"messages": [{"role": "user", "content": text}], **more})

    assert post("api/chat", "é").json()["message"]["content"] == "[user:é]"
    parts = [{"type": "text", "text": "p"}]
    assert post("messages", parts, system="s").json()["content"][0]["text"] == "[system:s, user:p]"
    assert '"text_delta","text":"[user:p]"' in post("messages", parts, stream=True).text
    chat = openai.OpenAI(base_url=model.base_url, api_key="none", http_client=model).chat
    request = {"model": "any", "messages": [{"role": "user", "content": parts}]}
    assert chat.completions.create(**request).choices[0].message.content == "[user:p]"
    chunks = chat.completions.create(**request, stream=True)
    assert [it.choices[0].delta.content for it in chunks] == ["[user:p]"]
    assert (post("api/chat", "").status_code, post("other", "a").status_code) == (400, 404)
    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda _: post("api/chat", "pair").json()["message"], range(2))
    assert [it["content"] for it in answers] == ["[user:p]"] * 2


def test_the_end_of_stdin_halts_a_case_that_hangs(folder, jdk):
    with Runner(toy(), folder, jdk) as runner:
        runner.send(**runner.request("while (true) Thread.sleep(1000);"))
        runner.process.stdin.close()
        assert runner.process.wait(60) == 0


def test_a_thread_that_will_not_end_halts_the_runner(folder, jdk):
    body = """var gate = new Semaphore(0);
        new Thread(() -> gate.acquireUninterruptibly(), "stuck").start();
        while (!gate.hasQueuedThreads()) Thread.sleep(1);
        return 0;"""
    with Runner(toy(), folder, jdk) as runner:
        runner.send(**runner.request(body))
        assert runner.process.wait(60) == 1
        assert "a thread that can't be ended: stuck" in runner.log.read_text()


def described(folder, without="$", extension="toy.Toy", sources=".", more=""):
    jars = [f"lib/{it.name}" for it in sorted((folder / "lib").iterdir())]
    path = folder / "toy.toml"
    path.write_text(
        f"[java]\nclasspath = {[it for it in jars if not re.search(f'-({without})', it)]}\n"
        f"sources = {[sources]}\nextensions = {[extension]}\n"
        f'[java.settings]\n"toy.url" = "{{model}}"\n"toy.key" = "{KEY}"\n{more}'
    )
    return path


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"without": "weld-se"}, 'lacks a CDI SE container; add "org.jboss.weld.se:weld-se-core'),
        ({"without": "parsson"}, 'lacks a JSON-P provider; add "org.eclipse:yasson'),
        ({"without": "expressly"}, 'add "org.glassfish.expressly:expressly:6.0.0" to `maven`'),
        ({"without": "hibernate"}, "lacks a Validation provider"),
        ({"extension": "toy.Tyo"}, "the class toy.Tyo in `extensions` is not found; give its full"),
        ({"extension": "java.lang.String"}, "is not a CDI Extension; if it is a bean, move it"),
        ({"more": '"toy.fails" = true'}, "the container does not start, even with no agent"),
    ],
    ids=str,
)
def test_an_unfit_description_gets_one_line(folder, mistake, message):
    with pytest.raises(ValueError, match=rf"\Atoy.toml: .*{re.escape(message)}.*\Z") as caught:
        driver_for(described(folder, **mistake))
    assert "hush" not in str(caught.value)
    assert "harness" not in str(caught.value)


def test_a_facade_needs_no_validation_and_its_failures_show_no_key(folder):
    driver = driver_for(described(folder, without="hibernate"), profile="jakarta-facade")
    driver.close()
    assert driver.implementation.details["validation"] == "none"
    check = next(it for it in checks_of(["placeholders"]) if it.id.startswith("PH-01/fixture"))
    shown = driver.source_of(next(iter(check.cases())))
    assert '"toy.key", "***"' in shown
    assert "hush" not in shown


def test_a_later_drafts_handler_is_found_and_rendered(folder, payara, tmp_path):
    (tmp_path / "OnException.java").write_text(
        "package jakarta.ai.agent; public @interface OnException {}"
    )
    api = next(it for it in payara.class_path if "jakarta/ai/agent/" in ZipFile(it).namelist())
    with ZipFile(api) as jar:
        jar.extractall(tmp_path / "api", [it for it in jar.namelist() if "Handle" not in it])
    others = [str(it) for it in payara.class_path if it != api]
    engine = toy(classpath=(str(tmp_path / "api"), *others), sources=(".", str(tmp_path)))
    driver = JavaDriver(engine, folder)
    driver.close()
    check = next(it for it in checks_of(["handlers"]) if it.rule == "EXC-01" and it.cases)
    assert "@OnException" in driver.source_of(next(iter(check.cases())))


def test_a_compile_error_is_shown_and_an_edit_is_compiled(folder, jdk, tmp_path):
    source = tmp_path / "Edited.java"
    source.write_text("class Edited {\n  Absent field;\n}")
    with pytest.raises(ValueError, match=r"`sources` do not compile.*\n.*Edited.java:2: error"):
        driver_for(described(folder, sources=str(source)))
    for name in ("First", "Other"):
        source.write_text(f"class {name} {{}}")
        classes = class_path_of(toy(sources=(str(source),)), folder, jdk)[0]
        assert [it.name for it in classes.iterdir()] == [f"{name}.class"]


def test_a_missing_jar_in_a_jar_is_named_with_the_nearest(tmp_path, jdk):
    with ZipFile(tmp_path / "server.jar", "w") as jar:
        jar.writestr("lib/engine.jar", "")
    with pytest.raises(ValueError, match=r"holds no jar lib/engin.jar; the nearest is lib/engine"):
        class_path_of(JavaEngine(classpath=("server.jar!lib/engin.jar",)), tmp_path, jdk)


def test_a_coordinate_that_maven_lacks_is_named(payara, jdk, monkeypatch, tmp_path):
    """Maven is offline, and has its plugin from the start of `payara`."""
    (tmp_path / "mvn").write_text(f'#!/bin/sh\nexec "{shutil.which("mvn")}" --offline "$@"')
    (tmp_path / "mvn").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with pytest.raises(
        ValueError, match=r"\AMaven can't fetch.*spelling.*invalid:absent:jar:1.*\Z"
    ):
        maven.resolved(jdk, {"test.invalid:absent:1": True})


def test_a_warm_start_runs_neither_maven_nor_javac(payara, root, monkeypatch):
    programs, popen = [], subprocess.Popen.__init__

    def spy(self, command, *arguments, **options):
        programs.append(Path(command[0]).name)
        popen(self, command, *arguments, **options)

    driver_for(root / "examples/payara/payara.toml").close()
    monkeypatch.setattr(subprocess.Popen, "__init__", spy)
    driver_for(root / "examples/payara/payara.toml").close()
    assert {"mvn", "javac", "java"} & set(programs) == {"java"}


def test_the_cache_keeps_the_first_whole_folder_and_no_failed_one(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def failing(draft):
        (draft / "half").touch()
        raise ValueError("failed")

    def overtaken(draft):
        (draft / "slow").touch()
        cached("kind", "key", lambda other: (other / "quick").touch())

    with pytest.raises(ValueError, match="failed"):
        cached("kind", "key", failing)
    folder = cached("kind", "key", overtaken)
    assert sorted((tmp_path / "agentic-tck").rglob("*")) == [folder, folder / "quick"]
