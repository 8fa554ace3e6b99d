"""A harness that replays right answers, but for the misbehaviour that its arguments name.

`fake.py AT_START AT_A_CASE` runs in a folder with `answers.json`. It starts a child too, and both
hold a lock on `alive` for as long as they live.
"""

import fcntl
import json
import os
import signal
import sys
import time

LIFETIME = 120  # so that a failing test leaves nothing for long


def write(output, descriptor=1):
    output = output if isinstance(output, bytes) else json.dumps(output).encode() + b"\n"
    while output:
        output = output[os.write(descriptor, output) :]


def hang(answer=None):
    time.sleep(LIFETIME)


def die(answer):
    write(b"the \x1b[31mlast words\xff\n", 2)
    os._exit(3)


def flood(output, descriptor=1):
    while True:
        write(output * 2**16, descriptor)


def trickle(answer):
    while True:
        write(b" ")
        time.sleep(0.01)


def with_bytes(old, new):
    return lambda answer: write(json.dumps(answer).encode().replace(old, new, 1) + b"\n")


def with_fields(**fields):
    return lambda answer: write(answer | fields)


def described(**fields):
    return lambda answer: write(answer | {"implementation": answer["implementation"] | fields})


def instead(**fields):
    return lambda answer: write({"number": answer["number"], **fields})


def signalling(number):
    """Its parent is the kit."""
    return lambda answer: (os.kill(os.getppid(), number), hang())


def leave_a_daemon(answer):
    """It is outside the group and holds the pipes, until the file `release` is there."""
    if os.fork() == 0:
        os.setsid()
        signal.alarm(LIFETIME)
        open("daemon", "w").close()
        while not os.path.exists("release"):
            time.sleep(0.01)
    while not os.path.exists("daemon"):
        time.sleep(0.01)
    os._exit(3)


def once(misbehave):
    def behave(answer):
        is_first = not os.path.exists("once")
        open("once", "w").close()
        (misbehave if is_first else write)(answer)

    return behave


WAYS = {
    "behaves": write,
    "chatters": lambda answer: (write(b"log\n" * 2**18, 2), write(answer)),
    "bom-and-crlf": lambda answer: write(f"\ufeff{json.dumps(answer)}\r\n".encode()),
    "dies": die,
    "dies-once": once(die),
    "leaves-a-daemon": leave_a_daemon,
    "exits-with-0": lambda answer: os._exit(0),
    "is-killed": lambda answer: os.kill(os.getpid(), signal.SIGKILL),
    "hangs": hang,
    "hangs-visibly": lambda answer: (open("hanging", "w").close(), hang()),
    "trickles": trickle,
    "floods-stdout": lambda answer: flood(b"y\n"),
    "floods-stderr": lambda answer: flood(b"noise", 2),
    "endless-line": lambda answer: flood(b"x" * 16),
    "banner": lambda answer: (write(b"Welcome to \x1b[1mFake\n"), write(answer)),
    "broken-json": with_bytes(b":", b""),
    "not-utf-8": with_bytes(b"e", b"\xff"),
    "no-object": lambda answer: write([answer]),
    "repeated-key": with_bytes(b"{", b'{"number": 0, '),
    "nan": with_bytes(b"{", b'{"x": NaN, '),
    "deep": with_bytes(b"{", b'{"x": ' + b"[" * 300 + b"]" * 300 + b", "),
    "bottomless": lambda answer: write(b"[" * 100_000 + b"\n"),
    "twice": lambda answer: (write(answer), time.sleep(0.01), write(answer)),
    "twice-at-once": lambda answer: write((json.dumps(answer) + "\n").encode() * 2),
    "wrong-number": with_fields(number=-1),
    "true-for-1": with_fields(number=True),
    "also-skips": with_fields(skipped="and yet"),
    "nothing": instead(),
    "empty-observation": instead(observation={}),
    "skips": instead(skipped="not \x1b[2Jtoday" + "!" * 100_000),
    "errs": instead(error="it does not compile"),
    "newer": lambda answer: write({"version": 2, "engine": {}}),
    "no-language": described(language=" "),
    "odd-capability": described(capabilities=["flight"]),
    "wild-name": described(name="<b>\x1b[2J\n" + "x" * 100_000, details={"\ud800": "<script>"}),
    **{it.name: signalling(it) for it in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)},
}


def serve(at_start, at_a_case):
    for ignored in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ignored, signal.SIG_IGN)
    signal.alarm(LIFETIME)
    alive = os.open("alive", os.O_CREAT | os.O_APPEND | os.O_WRONLY)
    fcntl.flock(alive, fcntl.LOCK_SH)
    os.write(alive, b"started\n")
    if os.fork() == 0:  # it holds the pipes open too
        hang()
        os._exit(0)
    with open("answers.json") as file:
        answers = json.load(file)
    for request in map(json.loads, sys.stdin):
        if request["command"] == "start":
            at_start({"version": 1, "implementation": {"name": "fake", "language": "none"}})
        elif request["command"] == "run":
            answer = answers.get(json.dumps(request["case"]), {"skipped": "no answer is stored"})
            at_a_case({"number": request["number"], **answer})
        else:
            os.write(alive, b"stopped\n")


if __name__ == "__main__":
    serve(*(WAYS[name] for name in sys.argv[1:]))
