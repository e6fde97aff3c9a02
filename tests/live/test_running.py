"""Threads, tasks, and what they wait on."""

import asyncio
import concurrent.futures
import gc
import queue
import sys
import threading
import time
from types import SimpleNamespace

import pytest
from replies import failure, follow, header, joined, labels, notes, rows

from lookonly import Privilege, Toolkit


def value_of(obj):
    return rows(Toolkit(namespace={"x": obj}).inspect("x"))[0][1]


def test_locks_events_and_queues_show_their_state():
    lock, reentrant, event, jobs = threading.Lock(), threading.RLock(), threading.Event(), queue.Queue(5)
    assert [value_of(each) for each in (lock, reentrant, event)] == [
        "<lock unlocked>",
        "<RLock unlocked>",
        "<Event not set>",
    ]
    with lock, reentrant, reentrant:
        assert value_of(lock) == "<lock locked>"
        assert value_of(reentrant) == f"<RLock locked by {threading.current_thread().name}, 2 times>"
    event.set()
    jobs.put({"password": "hunter2"})
    assert value_of(event) == "<Event set>"
    assert value_of(threading.Semaphore(3)) == "<Semaphore with 3 free>"
    assert value_of(jobs) == "<Queue with 1 item of at most 5: [{'password': <masked>}]>"
    assert jobs.qsize() == 1


def test_a_failed_future_shows_its_exception_and_where_it_was_raised():
    def divide(by):
        return 1 / by

    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        failed, finished = pool.submit(divide, 0), pool.submit(divide, 4)
    assert value_of(concurrent.futures.Future()) == "<Future pending>"
    assert value_of(finished) == "<Future finished: 0.25>"
    assert value_of(failed) == "<Future failed: ZeroDivisionError('division by zero')>"
    kit = Toolkit(namespace={"x": failed})
    [local] = [label for label in labels(kit.inspect("x")) if label.endswith(".by")]
    assert rows(kit.inspect(local)) == [(local, "0")]


def test_threads_shows_where_each_is_with_frames_that_can_be_inspected():
    def consume(jobs, batch):
        jobs.get()

    jobs = queue.Queue()
    threads = [threading.Thread(target=consume, args=(jobs, f"no. {n}"), name="eater") for n in range(2)]
    kit = Toolkit(namespace={"jobs": jobs, "threads": threads})
    assert value_of(threads[0]) == "<Thread 'eater' not started>"
    for thread in threads:
        thread.start()
    try:
        while "2 waiting to get" not in kit.inspect("jobs"):
            time.sleep(0.01)
        overview = kit.inspect("_threads")
        frames = [label for label, text in rows(overview) if text.startswith("consume · ")]
        assert frames == ["_threads['eater'][3]", "_threads['eater #2'][3]"]
        assert (str(consume.__code__.co_firstlineno + 1), "        jobs.get()") in rows(overview)
        batches = {dict(rows(overview))[f"{frame}.batch"] for frame in frames}
        assert batches == {"str · 'no. 0'", "str · 'no. 1'"}
        assert "str · 'no. 1'" in kit.inspect("threads[1]")
        found = labels(kit.inspect("_threads", search="no. 1"))
        assert any(label.endswith("['batch']") for label in found)
    finally:
        for _ in threads:
            jobs.put(None)
        for thread in threads:
            thread.join()
    assert value_of(threads[0]) == "<Thread 'eater' finished>"


def test_a_pending_task_shows_what_it_awaits_and_a_failed_one_is_still_reported():
    async def fetch(lock, page):
        await lock.acquire()

    async def crawl(lock):
        await fetch(lock, 7)

    async def main():
        lock, loop, reports = asyncio.Lock(), asyncio.get_running_loop(), []
        await lock.acquire()
        task = asyncio.create_task(crawl(lock), name="crawler")
        await asyncio.sleep(0)
        kit = Toolkit(namespace={"task": task})
        assert value_of(lock) == "<Lock locked, 1 waiting>"
        assert value_of(task).startswith("<Task 'crawler' pending: <coroutine ")
        assert ("_threads['crawler'][1].page", "int · 7") in rows(kit.inspect("task"))
        assert "2 tasks" in header(kit.inspect("_threads"))
        task.cancel()
        await asyncio.wait([task])
        assert value_of(task) == "<Task 'crawler' cancelled>"

        loop.set_exception_handler(lambda _, context: reports.append(context["message"]))
        future = loop.create_future()
        future.set_exception(KeyError("lost"))
        assert value_of(future) == "<Future failed: KeyError('lost')>"
        del future
        gc.collect()
        assert "Future exception was never retrieved" in reports

    asyncio.run(main())


def test_a_frame_shows_its_line_and_locals():
    def here(answer):
        return rows(Toolkit(namespace={"x": sys._getframe()}).inspect("x"))

    line = here.__code__.co_firstlineno + 1
    place, _, source, local, *_ = here(42)
    assert place == ("x", f"here · {__file__}:{line}")
    assert (source[0], local) == (str(line), ("x.answer", "int · 42"))


def test_a_pytest_failure_shows_the_projects_frames(request):
    def check(total):
        assert total + 1 == 3

    try:
        check(1)
    except AssertionError as raised:
        error = raised
    frame = sys._getframe().f_back
    # As if it had gone on up through pytest. Above that, a parallel run has frames with no file.
    while frame and frame.f_code.co_filename != "<string>":
        error.__traceback__ = type(error.__traceback__)(error.__traceback__, frame, 0, frame.f_lineno)
        frame = frame.f_back
    kit = Toolkit(namespace={"x": error}, budget=200_000)
    reply = kit.inspect("x")
    frames = [
        text.split(" · ")[0] for label, text in rows(reply) if label.endswith("]") and "f_locals" not in label
    ]
    assert frames == ["check", request.node.name]
    assert "@py_assert" not in reply
    assert any("Folded" in note and "_pytest, pluggy" in note for note in notes(reply))
    assert "pytest_pyfunc_call · " in kit.inspect("x.__traceback__", private=True)


def test_a_recursion_is_folded():
    def descend(depth):
        return descend(depth - 1) if depth else 1 / depth

    try:
        descend(200)
    except ZeroDivisionError as error:
        reply = Toolkit(namespace={"x": error}).inspect("x")
    assert "Folded: 198 frames at that same line" in reply
    assert reply.next is None


SHOP = """\
import functools, json
rates = {"EUR": 1.0}
fees = {"EUR": 0.25}
api_key = "hunter2"
amount = unused = "not named by the code"

@functools.cache
def fee(currency):
    return fees[currency]

def in_euros(order, clear):
    password = "swordfish"
    json.dumps(api_key)
    return order.amount * rates[order.currency] + fee(order.currency)

def total(orders):
    for order in orders:
        in_euros(order, 7)
"""


@pytest.fixture
def shop(tmp_path):
    """The namespace of a program that has failed, with its exception as x."""
    (file := tmp_path / "shop.py").write_text(SHOP)
    namespace = {}
    exec(compile(SHOP, file, "exec"), namespace)
    with pytest.raises(KeyError) as raised:
        namespace["total"]([SimpleNamespace(amount=5, currency="CHF")] * 1000)
    namespace["x"] = raised.value.with_traceback(raised.tb.tb_next)
    return namespace


def test_one_call_shows_the_code_and_the_data_behind_a_failure(shop):
    reply = Toolkit(namespace=shop).inspect("x")
    assert labels(reply) == [
        *("x", "x[1]", "11", "12", "13", "14", "x[1].order", "x[1].f_locals['clear']", "x[1].password"),
        *("rates", "api_key", "fees", "fee", "7", "8", "9"),
        *("x[0]", "18", "x[0].orders", "x[0].order"),
    ]
    shown = dict(rows(reply))
    assert shown["rates"] == "dict · {'EUR': 1.0}"
    assert shown["x[0].order"] == "same as x[1].order"
    assert shown["x[0].orders"].startswith("list · 1,000 items") and len(shown["x[0].orders"]) < 80
    assert "hunter2" not in reply and "swordfish" not in reply
    assert 'password = "swordfish"' in Toolkit(namespace=shop, mask=False).inspect("x")


def test_each_label_of_a_frame_can_be_inspected_from_another_namespace(shop):
    kit = Toolkit(namespace={"x": shop["x"], "rates": "a namesake"})
    reply = kit.inspect("x")
    assert ("x[1].rates", "dict · {'EUR': 1.0}") in rows(reply)
    for label in labels(reply):
        assert label.isdigit() or "hunter2" not in kit.inspect(label)
        assert label.isdigit() or kit.call("inspect", {"expression": label}).error is None
    assert "Did you mean order" in failure(kit, "inspect", expression="x[1].ordr").message
    assert (
        joined(follow(Toolkit(namespace=shop, budget=1000), "inspect", expression="x"))[-1][0] == "x[0].order"
    )


def test_without_the_grant_a_frame_shows_its_globals_and_no_source(shop):
    shown = labels(Toolkit(namespace=shop, privileges=Privilege.INSPECT).inspect("x"))
    assert "rates" in shown and not any(map(str.isdigit, shown))


def test_a_local_that_is_not_set_is_not_taken_for_the_global():
    def early():
        queue += 1  # noqa: F823, F841

    with pytest.raises(UnboundLocalError) as raised:
        early()
    assert (
        failure(Toolkit(namespace={"x": raised.value}), "inspect", expression="x[1].queue").kind
        == "not_found"
    )
