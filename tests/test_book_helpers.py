import os
import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest
from scipy import stats

from fairband import book
from fairband.book import Estimate


def test_a_false_claim_names_its_sentence_and_carries_on(capsys):
    book.claim([True, True], "all is well")
    assert not capsys.readouterr().err
    for holds in False, [True, False], []:
        book.claim(holds, "few intervals miss")
        assert '"few intervals miss"' in capsys.readouterr().err


def test_standard_errors_match_the_spread_of_repeated_experiments():
    rng, repeats = np.random.default_rng(0), 4000
    a, b = rng.normal([[[3]], [[5]]], 1, (2, 100, repeats))
    first, second = Estimate.of(a), Estimate.of(b)
    assert first.se == pytest.approx(stats.sem(a))
    for estimate in (
        first - second,
        first / second,
        first * -2,
        Estimate.ratio(a + b, b),
    ):
        error = 4 / np.sqrt(2 * repeats)
        assert estimate.se.mean() == pytest.approx(estimate.value.std(), rel=error)


def test_comparisons_allow_for_the_error():
    estimate = Estimate(1.0, 0.1)
    assert estimate.above(0.6) and not estimate.above(0.8)
    assert estimate.below(1.4) and not estimate.below(Estimate(1.4, 0.1))
    assert estimate.near(1.3) and not estimate.near(1.5)


def test_an_error_too_small_to_show_gains_a_digit():
    assert f"{Estimate(0.5, 0.002):.0%}" == "50.0% ± 0.2%"
    assert f"{Estimate(1200, 30):,.0f}" == "1,200 ± 30"


def test_no_worker_outlives_the_call():
    workers = book.in_parallel(lambda key: os.getpid(), "ab")
    assert list(workers) == ["a", "b"]
    assert not any(map(psutil.pid_exists, workers.values()))

    def fail(key):
        raise ValueError(os.getpid())

    with pytest.raises(ValueError) as error:
        book.in_parallel(fail, "ab")
    assert not psutil.pid_exists(error.value.args[0])


# The first job interrupts the script's own process group, as Jupyter does a kernel's.
# One worker is then busy, any others may still be starting, and most jobs are waiting.
INTERRUPTED = """
import os, signal, time
from fairband.book import in_parallel

def job(key):
    if key == 0:
        os.killpg(0, signal.SIGINT)
    time.sleep(60)

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    in_parallel(job, range(40))
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_an_interrupt_is_all_that_shows():
    command = [sys.executable, "-c", INTERRUPTED]
    ended = subprocess.run(
        command,
        capture_output=True,
        text=True,
        start_new_session=True,
        timeout=50,
        check=False,
    )
    assert (ended.stdout, ended.stderr) == ("interrupted\n", "")


# A job that ends in one of four ways, while the others would take a minute.
WITHOUT_PSUTIL = """
import multiprocessing, os, signal, sys, time
sys.modules["psutil"] = None
from fairband.book import in_parallel

ending = sys.argv[1]
caller = os.getpid()

def job(key):
    if ending == "result":
        return key
    if key == 0 and ending == "ValueError":
        raise ValueError
    if key == 0 and ending == "KeyboardInterrupt":
        os.kill(caller, signal.SIGINT)
    if key == 0 and ending == "TerminatedWorkerError":
        os._exit(1)
    time.sleep(60)

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    in_parallel(job, range(8))
    print("result")
except BaseException as error:
    print(type(error).__name__)
print(multiprocessing.active_children())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows needs no pgrep")
@pytest.mark.parametrize(
    "ending",
    [
        "ValueError",  # which leaves a worker busy, and so must end it
        pytest.param("result", marks=pytest.mark.slow),
        pytest.param("KeyboardInterrupt", marks=pytest.mark.slow),
        pytest.param("TerminatedWorkerError", marks=pytest.mark.slow),
    ],
)
def test_the_program_ends_with_neither_psutil_nor_pgrep(ending, tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", WITHOUT_PSUTIL, ending],
        env=os.environ | {"PATH": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as program:
        try:
            printed, errors = program.communicate(timeout=50)
        except subprocess.TimeoutExpired:
            os.killpg(program.pid, signal.SIGKILL)  # the program and its workers
            raise
    assert printed == f"{ending}\n[]\n"
    # After a crash, loky may advise psutil before the call reaches its end.
    assert not errors or ending == "TerminatedWorkerError"


def test_workers_ignore_interrupts_and_the_caller_does_not():
    before = signal.getsignal(signal.SIGINT)
    handlers = book.in_parallel(lambda key: signal.getsignal(signal.SIGINT), "a")
    assert handlers["a"] == signal.SIG_IGN or sys.platform == "win32"
    assert signal.getsignal(signal.SIGINT) == before
