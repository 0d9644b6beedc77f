import asyncio
import json
import os
import time
from contextlib import closing
from functools import partial

import pytest

from liel_assets.documents import Document
from liel_assets.sample import EXAMPLES
from liel_assets.serve import scheduler as module
from liel_assets.serve.jobs import Job, RefusalError, render_document
from liel_assets.serve.scheduler import MAX_SHORT_SIZE, Scheduler
from liel_assets.serve.served import Served

TEXT = EXAMPLES["en"][0].text


@pytest.fixture
def scheduler(sample_home):
    with closing(Scheduler(Served(sample_home))) as opened:
        yield opened


def job(text=TEXT, lang="en", render=render_document, **options):
    return Job(lang, "joint", options, Document(text), render)


async def answer_all(scheduler, jobs):
    return await asyncio.gather(*map(scheduler.answer, jobs), return_exceptions=True)


def test_a_crowd_is_batched_and_each_gets_its_own_answer(scheduler, sample_home, monkeypatch):
    jobs = [
        job(example.text, lang, top=top)
        for top in (0, 2)
        for lang, examples in EXAMPLES.items()
        for example in examples
    ]
    sizes, look_up = [], scheduler.look_up
    monkeypatch.setattr(
        scheduler, "look_up", lambda work: sizes.append(len(work.keywords["jobs"])) or look_up(work)
    )
    assert asyncio.run(answer_all(scheduler, jobs)) == [each.run(Served(sample_home)) for each in jobs]
    assert sizes == [2] * 6


def fail(linker, linked):
    return 1 / 0


def test_one_failure_does_not_spread_to_its_batch(scheduler):
    before, failed, after = asyncio.run(answer_all(scheduler, [job(), job(render=fail), job()]))
    assert isinstance(failed, ZeroDivisionError)
    assert json.loads(before)["text"] == json.loads(after)["text"] == TEXT


def render_when_present(path, linker, linked):
    while not path.exists():
        time.sleep(0.01)
    return render_document(linker, linked)


def test_a_long_job_holds_up_no_other_until_the_limit(scheduler, tmp_path, monkeypatch):
    long_text = TEXT + " " * MAX_SHORT_SIZE

    async def scenario():
        stuck = job(long_text, render=partial(render_when_present, tmp_path / "go"))
        waiting = asyncio.create_task(scheduler.answer(stuck))
        try:
            async with asyncio.timeout(120):
                assert await scheduler.answer(job())
                assert await scheduler.answer(job(long_text))
                monkeypatch.setattr(module, "MAX_LONG_REQUESTS", 1)
                with pytest.raises(RefusalError, match="429"):
                    await scheduler.answer(job(long_text))
            assert not waiting.done()
        finally:
            (tmp_path / "go").touch()
        assert await waiting

    asyncio.run(scenario())


def die(home):
    os._exit(1)


def test_a_dead_worker_is_replaced(scheduler):
    async def scenario():
        with pytest.raises(RefusalError, match="worker process died"):
            await scheduler.in_worker(die)
        assert json.loads(await scheduler.in_worker(job().run))["mentions"]

    asyncio.run(scenario())


def note_and_wait(folder, linker, linked):
    (folder / str(os.getpid())).touch()
    return render_when_present(folder / "go", linker, linked)


def test_the_work_of_cancelled_requests_is_dropped(scheduler, tmp_path):
    stuck = partial(note_and_wait, tmp_path)
    long_text = TEXT + " " * MAX_SHORT_SIZE

    async def scenario():
        async with asyncio.timeout(120):
            tasks = [asyncio.create_task(scheduler.answer(job(long_text, render=stuck))) for _ in range(5)]
            while len(list(tmp_path.iterdir())) < 2:
                await asyncio.sleep(0.01)
            tasks.append(asyncio.create_task(scheduler.answer(job(render=stuck))))
            await asyncio.sleep(0)
            for task in reversed(tasks):
                task.cancel()
            assert all(await answer_all(scheduler, [job(), job(long_text)]))

    asyncio.run(scenario())
    assert len(list(tmp_path.iterdir())) == 2
